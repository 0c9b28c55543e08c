#include "rig/rig.hpp"

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "rig/alignment.hpp"
#include "rig/bars.hpp"
#include "rig/calibration/calibration.hpp"
#include "rig/colour_match.hpp"
#include "rig/focus.hpp"
#include "rig/pressure.hpp"
#include "rig/steady.hpp"
#include "rig/survey.hpp"

namespace midview {
namespace {

/// Frames from queueing a measurement to using it: by then the device has long finished.
constexpr int kLag = 2;
/// Frames between the costly measurements, which take turns so that no frame bears both.
constexpr int kCycle = 8;
constexpr int kMatchTurn = 3;
constexpr int kSurveyTurn = 7;
constexpr int kFramesBetweenFocusChecks = 16;
/// The surveys whose evidence of swapped eyes is averaged.
constexpr int kSwapMemory = 8;
constexpr float kSwapEvidenceToWarn = 0.3f;

/// When a queued measurement is to be used.
class Appointment {
public:
    void make(std::int64_t frame, int lag = kLag) { due_ = frame + lag; }
    bool open() const { return due_.has_value(); }
    /// True once, on the frame that it is due.
    bool keep(std::int64_t frame) { return due_ == frame && std::exchange(due_, std::nullopt); }

private:
    std::optional<std::int64_t> due_;
};

/// What a cut forgets.
struct Shot {
    std::int64_t frame = 0;
    Appointment bars, match, survey, pressure;
    std::int64_t next_focus_check = 0;
    std::optional<int> typical_disparity;
    int surveys = 0;
    float swap_evidence = 0;
};

Rect inside(const Bars& bars, Size frame) {
    const Rect content{bars.left, bars.top, frame.width - bars.left - bars.right,
                       frame.height - bars.top - bars.bottom};
    if (content.size().empty()) {
        throw UsageError("--bars leaves nothing of the {}x{} picture; use smaller bars", frame.width, frame.height);
    }
    return content;
}

/// No point could lie in both eyes at any of its disparities.
bool is_beyond(const std::optional<DisparityRange>& range, Size frame) {
    return range && (range->min >= frame.width || range->max <= -frame.width);
}

std::optional<Calibration> calibration_of(const RigSettings& settings, Size frame) {
    if (settings.calibration.empty()) return std::nullopt;
    Calibration calibration = read_calibration(settings.calibration, frame);
    if (settings.baseline > 0) {
        calibration.camera.baseline = settings.baseline / 1000;
        calibration.camera.unit_stated = true;
    }
    return calibration;
}

}  // namespace

class Rig::State {
public:
    explicit State(Device device) : device_(std::move(device)) {}

    CorrectedPair correct(const StereoPair& eyes, bool starts_shot, const RigSettings& settings) {
        const TraceScope scope(device_, "rig");
        const bool changed = eyes.size() != report.frame || settings != settings_;
        if (changed) adopt(settings, eyes.size());
        const bool follows = std::exchange(completed_, false) && !starts_shot && !changed;
        const StereoPair pair = follows ? correct_next(eyes) : correct_first(eyes);
        completed_ = true;
        report.range = settings_.range.value_or(range_.range());
        return {pair, report.frame, report.content, report.range};
    }

    void observe(const DisparityPair& maps) {
        if (settings_.range || maps.left.empty() || shot_.pressure.open()) return;
        pressure_.start(device_, maps, report.range);
        shot_.pressure.make(shot_.frame);
    }

    void measure_focus(const StereoPair& eyes) {
        if (!completed_ || shot_.frame < shot_.next_focus_check) return;
        shot_.next_focus_check = shot_.frame + kFramesBetweenFocusChecks;
        const TraceScope scope(device_, "focus");
        // On the eyes as they came: resampling one would soften it.
        if (const auto mismatch = focus_.measure(device_, eyes.crop(report.content))) report.focus_mismatch = mismatch;
    }

    RigReport report;
    std::optional<Calibration> calibration;

private:
    /// Changes nothing if it throws.
    void adopt(const RigSettings& settings, Size frame) {
        inside(settings.bars.value_or(Bars{}), frame);
        if (frame != report.frame || settings.calibration != settings_.calibration ||
            settings.baseline != settings_.baseline) {
            calibration = calibration_of(settings, frame);
            alignment_ = {};
            colour_ = {};
            range_ = RangeKeeper(frame);
        }
        if (is_beyond(settings.range, frame) && !is_beyond(settings_.range, report.frame)) {
            warn("--range {}:{} lies wholly beyond eyes that are {} px wide, so nothing can match; try --range auto",
                 settings.range->min, settings.range->max, frame.width);
        }
        settings_ = settings;
        report.frame = frame;
        report.stated_alignment = settings.alignment;
        report.stated_colour = settings.colour;
        report.calibrated = calibration.has_value();
    }

    StereoPair correct_first(const StereoPair& eyes) {
        shot_ = {};
        report.focus_mismatch.reset();
        alignment_.start_shot();
        colour_.start_shot();
        range_.start_shot();
        if (finds_bars()) {
            bars_.start(device_, eyes);
            bars_.collect_first();
        }
        place_content();
        start_match(eyes);
        use_match();
        const StereoPair pair = apply_corrections(eyes);
        start_survey(pair);
        use_survey();
        return pair;
    }

    StereoPair correct_next(const StereoPair& eyes) {
        const std::int64_t frame = ++shot_.frame;
        if (shot_.bars.keep(frame)) bars_.collect_next(frame);
        if (shot_.match.keep(frame)) use_match();
        if (shot_.survey.keep(frame)) use_survey();
        if (shot_.pressure.keep(frame)) range_.add_pressure(pressure_.collect());
        place_content();

        if (finds_bars() && !shot_.bars.open()) {
            bars_.start(device_, eyes);
            // A bar hides what appears in it, so it is checked sooner. The look is queued ahead of this frame's other
            // work, so the device is still busy if the next frame has to wait for it.
            shot_.bars.make(frame, bars_.bars() == Bars{} ? kLag : 1);
        }
        if (frame % kCycle == kMatchTurn) {
            start_match(eyes);
            shot_.match.make(frame);
        }
        const StereoPair pair = apply_corrections(eyes);
        if (frame % kCycle == kSurveyTurn) {
            start_survey(pair);
            shot_.survey.make(frame);
        }
        return pair;
    }

    /// Pictures straight from calibrated cameras have no bars, and rectifying would bend any.
    bool finds_bars() const { return !settings_.bars && !(calibration && calibration->rectifies()); }

    void place_content() {
        report.content = inside(finds_bars() ? bars_.bars() : settings_.bars.value_or(Bars{}), report.frame);
    }

    /// The content of both eyes, with the calibration and the given corrections applied in one pass.
    StereoPair resample(const StereoPair& eyes, const Alignment& alignment, const ColourMatch& colour) {
        const Rect content = report.content;
        const auto in_content = [&](EyeMap map) {
            if (map == EyeMap{}) return map;
            map.ray_of_pixel = map.ray_of_pixel * Homography::shift(float(content.x), float(content.y));
            map.lens.centre = {map.lens.centre.x - float(content.x), map.lens.centre.y - float(content.y)};
            return map;
        };
        const EyeMap left_map = calibration ? calibration->left : EyeMap{};
        EyeMap right_map = calibration ? calibration->right : EyeMap{};
        if (alignment != Alignment{}) {
            right_map.ray_of_pixel = right_map.ray_of_pixel * aligning_map(alignment, report.frame).inverse();
        }
        const StereoPair source = eyes.crop(content);
        const auto left =
            correct_eye(device_, source.left, {in_content(left_map), {}, settings_.resampling, {}}, left_);
        const Backdrop backdrop{left, shot_.typical_disparity.value_or(0)};
        return {left, correct_eye(device_, source.right,
                                  {in_content(right_map), colour, settings_.resampling, backdrop}, right_)};
    }

    StereoPair apply_corrections(const StereoPair& eyes) {
        const Alignment alignment = settings_.alignment.value_or(alignment_.correction());
        const ColourMatch colour = settings_.colour.value_or(colour_.correction());
        report.realigned = alignment != Alignment{};
        report.recoloured = colour != ColourMatch{};
        return resample(eyes, alignment, colour);
    }

    void start_match(const StereoPair& eyes) {
        const TraceScope scope(device_, "features");
        matcher_.start(device_, resample(eyes, {}, {}), report.content, report.frame);
    }

    void use_match() {
        const EyeMatches matches = matcher_.collect();
        std::optional<Alignment> measured;
        if (matches.convincing()) {
            const Size frame = report.frame;
            measured = alignment_fitter_.fit(matches, frame);
            alignment_.add(*measured, [frame](const Alignment& a, const Alignment& b) {
                return row_difference(a, b, frame) / harmless_row_difference(frame);
            });
            if (const auto colour = colour_fitter_.fit(matches)) {
                colour_.add(*colour, [](const ColourMatch& a, const ColourMatch& b) {
                    return level_difference(a, b) / kHarmlessLevelDifference;
                });
            }
        }
        report.alignment = alignment_.mean();
        report.colour = colour_.mean();
        report_matches(matches, measured);
    }

    void report_matches(const EyeMatches& matches, const std::optional<Alignment>& measured) {
        const Homography aligning = aligning_map(measured.value_or(Alignment{}), report.frame);
        report.corners = matches.corners;
        report.inliers = 0;
        report.matches.clear();
        float before = 0;
        float after = 0;
        float disparities = 0;
        for (const EyeMatch& match : matches.all) {
            const auto [left, right] = match.points;
            const Point aligned = aligning(right);
            const bool inlier = measured && std::abs(aligned.y - left.y) < matches.tolerance;
            report.matches.push_back({left, right, inlier});
            if (!inlier) continue;
            ++report.inliers;
            before += std::abs(right.y - left.y);
            after += std::abs(aligned.y - left.y);
            disparities += left.x - aligned.x;
        }
        if (report.inliers == 0) return;
        const auto count = float(report.inliers);
        report.vertical_error = before / count;
        report.residual_error = after / count;
        if (!shot_.typical_disparity) shot_.typical_disparity = int(std::lround(disparities / count));
    }

    void start_survey(const StereoPair& pair) {
        const TraceScope scope(device_, "survey");
        survey_.start(device_, pair);
    }

    void use_survey() {
        const SurveyResult result = survey_.collect();
        if (result.scene) {
            range_.add_scene(*result.scene);
            shot_.surveys = std::min(shot_.surveys + 1, kSwapMemory);
            shot_.swap_evidence += (result.swap_evidence - shot_.swap_evidence) / float(shot_.surveys);
        }
        report.scene = range_.scene();
        report.eyes_look_swapped = shot_.swap_evidence > kSwapEvidenceToWarn;
        if (report.eyes_look_swapped && !std::exchange(warned_of_swap_, true)) warn("{}", kSwappedEyesAdvice);
    }

    Device device_;
    RigSettings settings_;
    Shot shot_;
    bool completed_ = false;  ///< Whether the last frame was seen through; if not, what it queued may be missing.
    bool warned_of_swap_ = false;

    BarFinder bars_;
    EyeMatcher matcher_;
    AlignmentFitter alignment_fitter_;
    ColourFitter colour_fitter_;
    Survey survey_;
    PressureGauge pressure_;
    FocusGauge focus_;

    Steady<Alignment> alignment_;
    Steady<ColourMatch> colour_;
    RangeKeeper range_;
    Image<Rgba> left_;
    Image<Rgba> right_;
};

Rig::Rig(Device device) : state_(std::make_unique<State>(std::move(device))) {}
Rig::Rig(Rig&&) noexcept = default;
Rig& Rig::operator=(Rig&&) noexcept = default;
Rig::~Rig() = default;

CorrectedPair Rig::correct(const StereoPair& eyes, bool starts_shot, const RigSettings& settings) {
    return state_->correct(eyes, starts_shot, settings);
}

void Rig::observe(const DisparityPair& maps) {
    state_->observe(maps);
}

void Rig::measure_focus(const StereoPair& eyes) {
    state_->measure_focus(eyes);
}

const RigReport& Rig::report() const {
    return state_->report;
}

const Calibration* Rig::calibration() const {
    return state_->calibration ? &*state_->calibration : nullptr;
}

}  // namespace midview
