#include "rig/rig.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "rig/alignment/alignment.hpp"
#include "rig/colour/colour_match.hpp"
#include "rig/sphere/flat_window.hpp"

namespace midview {
namespace {

/// The two costly measurements repeat after this many frames. They take turns, so that no frame bears both.
constexpr int kCycle = 8;
constexpr int kFeatureTurn = 3;
constexpr int kCoarseMatchTurn = 7;
constexpr int kFramesBetweenFocusChecks = 16;
/// How many coarse matches the evidence of swapped eyes is averaged over.
constexpr int kSwapMemory = 8;
constexpr float kSwapEvidenceToWarn = 0.3f;
/// Depth has jumped if the mismatched share of the picture has grown by this much, and by this factor, since the
/// previous measurement.
constexpr float kMismatchStepAtJump = 0.04f;
constexpr float kMismatchFactorAtJump = 1.5f;

bool is_turn(const RigHistory& history, int turn) {
    return history.frame == 0 || history.frame % kCycle == turn;
}

/// Returns the frame on which a measurement that is queued now takes effect. A shot's first frame waits for its own.
std::int64_t due_frame(const RigHistory& history, int lag = kReadbackLag) {
    return history.frame == 0 ? 0 : history.frame + lag;
}

Rect inside(const Bars& bars, Size frame) {
    const Rect content{bars.left, bars.top, frame.width - bars.left - bars.right,
                       frame.height - bars.top - bars.bottom};
    if (content.size().empty()) {
        throw UsageError("--bars leaves nothing of the {}x{} picture; use smaller bars", frame.width, frame.height);
    }
    return content;
}

/// Returns whether a range is so large that no point could lie in both eyes.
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

void use_depth(const DepthStatistics& depth, RigHistory& history) {
    history.range.add_overflow(depth.overflow);
    if (const std::optional<float> before = std::exchange(history.mismatch, depth.mismatch)) {
        history.outdated |= depth.mismatch > std::max(*before + kMismatchStepAtJump, *before * kMismatchFactorAtJump);
    }
}

/// Writes the matches and their errors into the report, and returns the inliers' mean disparity if there are any.
std::optional<int> report_matches(const EyeMatches& matches, const std::optional<Alignment>& measured,
                                  RigReport& report) {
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
    if (report.inliers == 0) return std::nullopt;
    const auto count = float(report.inliers);
    report.vertical_error = before / count;
    report.residual_error = after / count;
    return int(std::lround(disparities / count));
}

}  // namespace

void Rig::correct(Frame& frame, std::optional<RigHistory>& history, const RigSettings& settings,
                  const Projection& projection) {
    const TraceScope scope(device_, "rig");
    std::optional<RigHistory> shot = std::exchange(history, std::nullopt);
    // A calibration describes the lenses better than any projection does.
    const Projection used = settings.calibration.empty() && projection.is_spherical() ? projection : Projection{};
    const Size size = window_size(used, frame.size);
    if (size != report_.frame || settings != settings_ || used != report_.projection) {
        adopt(settings, used, size);
        shot.reset();
    }
    if (shot) {
        ++shot->frame;
        use_due_measurements(*shot);
        frame.starts_shot |= shot->outdated;
    }
    if (shot && !shot->outdated) {
        correct_frame(frame, *shot);
    } else {
        shot = start_shot(frame);
    }
    for (const Advice& fault : faults_in(report_)) {
        if (warned_of_.insert(fault.topic).second) warn("{}{}", subject_, fault.text);
    }
    last_corrections_ = shot->corrections();
    history = std::move(shot);
}

void Rig::correct_frame(Frame& frame, RigHistory& shot) {
    flatten(frame, shot.flip);
    crop_bars(frame, shot);

    SourceView &left = frame.eye(Side::left), &right = frame.eye(Side::right);
    left.set_colour(remap(left.colour, {.map = calibration_ ? calibration_->left : EyeMap{}}));
    const auto correct_right = [&, as_shot = right.colour](const Alignment& alignment, const ColourMatch& colour) {
        EyeMap map = calibration_ ? calibration_->right : EyeMap{};
        if (alignment != Alignment{})
            map.ray_of_pixel = map.ray_of_pixel * aligning_map(alignment, frame.size).inverse();
        const BorderFill fill{left.colour, shot.typical_disparity.value_or(0)};
        right.set_colour(remap(as_shot, {.map = map, .colour = colour, .border_fill = fill}));
    };

    if (is_turn(shot, kFeatureTurn)) {
        const TraceScope features(device_, "features");
        correct_right({}, {});
        const int factor = thumbnail_factor(frame.content.size());
        shot.pending_matches = eye_matcher_.match(device_, frame, factor).due_at(due_frame(shot));
    }
    use_due_measurements(shot);
    if (shot.frame == 0) examine_eyes(frame, shot);

    const Alignment alignment = settings_.alignment.value_or(shot.alignment.correction());
    const ColourMatch colour = settings_.colour.value_or(shot.colour.correction());
    report_.realigned = alignment != Alignment{};
    report_.recoloured = colour != ColourMatch{};
    correct_right(alignment, colour);

    if (is_turn(shot, kCoarseMatchTurn)) {
        const TraceScope coarse_match(device_, "survey");
        shot.pending_coarse_match = coarse_matcher_.match(device_, frame).due_at(due_frame(shot));
    }
    use_due_measurements(shot);

    frame.range = report_.range = settings_.range.value_or(shot.range.range());
    frame.optics = optics_of(frame);
}

/// Returns the optics of the calibration or of the flat window, or else those that came with the input.
Optics Rig::optics_of(const Frame& frame) const {
    const auto width = float(frame.size.width), height = float(frame.size.height);
    if (calibration_) {
        const RectifiedCamera& camera = calibration_->camera;
        return {camera.focal.x,
                {camera.centre.x - (width - 1) / 2, camera.centre.y - (height - 1) / 2},
                -camera.disparity_offset,
                true};
    }
    if (!report_.projection.is_spherical()) return frame.optics;
    return {.focal = width / 2 / std::tan(settings_.look.field_of_view * std::numbers::pi_v<float> / 360),
            .knows_infinity = true};
}

/// Undoes the flip, and replaces spherical eyes by their flat windows.
void Rig::flatten(Frame& frame, Flip flip) {
    frame.eye(flip.eye).set_colour(flip_eye(device_, frame.eye(flip.eye).colour, flip, eyes_));
    if (!report_.projection.is_spherical()) return;
    frame.size = report_.frame;
    for (const Side side : kSides) {
        SharedImage<Rgba> window;
        cut_window(device_, frame.eye(side).colour, side, report_.projection, settings_.look, settings_.resampling,
                   window.allocate(windows_, device_, frame.size));
        frame.eye(side).set_colour(window);
    }
}

void Rig::measure_focus(const Frame& uploaded, RigHistory& history) {
    if (history.frame < history.next_focus_frame) return;
    history.next_focus_frame = history.frame + kFramesBetweenFocusChecks;
    const TraceScope scope(device_, "focus");
    Frame flat = uploaded;
    flatten(flat, history.flip);
    const auto content_of = [&](Side side) { return flat.eye(side).colour.crop(report_.content); };
    if (const auto mismatch = focus_meter_.measure(device_, {content_of(Side::left), content_of(Side::right)})) {
        report_.focus_mismatch = mismatch;
    }
}

/// Takes new settings, a new projection or a new size. If they are refused, nothing changes.
void Rig::adopt(const RigSettings& settings, const Projection& projection, Size size) {
    inside(settings.bars.value_or(Bars{}), size);
    if (size != report_.frame || settings.calibration != settings_.calibration ||
        settings.baseline != settings_.baseline) {
        calibration_ = calibration_of(settings, size);
        last_corrections_ = {{}, {}, {}, usual_range(size)};
    }
    if (is_beyond(settings.range, size) && !is_beyond(settings_.range, report_.frame)) {
        warn("--range {}:{} lies wholly beyond eyes that are {} px wide, so nothing can match; try --range auto",
             settings.range->min, settings.range->max, size.width);
    }
    if (projection.kind != report_.projection.kind && projection.is_spherical()) {
        notice("the eyes are {}, so a flat window is cut from them; --look aims it, and --input-projection overrides",
               projection.kind == Projection::Kind::fisheye ? "fisheye pictures" : "equirectangular, as in VR180");
    }
    if (settings.flip != settings_.flip) last_corrections_.flip = {};
    settings_ = settings;
    report_.projection = projection;
    report_.flip_stated = settings.flip.has_value();
    report_.frame = size;
    report_.stated_alignment = settings.alignment;
    report_.stated_colour = settings.colour;
    report_.calibrated = calibration_.has_value();
}

void Rig::crop_bars(Frame& frame, RigHistory& history) {
    // Pictures straight from calibrated cameras have no bars, and rectification would bend any. Nor has a window.
    const bool detects =
        !settings_.bars && !(calibration_ && calibration_->rectifies()) && !report_.projection.is_spherical();
    if (detects && !history.pending_lines.pending()) {
        // A bar hides whatever appears in it, so existing bars are checked on the very next frame. This measurement is
        // queued ahead of the frame's other work, so the device stays busy even if that next frame has to wait for it.
        const int lag = history.bars.bars() == Bars{} ? kReadbackLag : 1;
        history.pending_lines = measure_lines(device_, frame.pair(), lines_).due_at(due_frame(history, lag));
        use_due_measurements(history);
    }
    frame.content = report_.content =
        inside(detects ? history.bars.bars() : settings_.bars.value_or(Bars{}), frame.size);
    for (SourceView& view : frame.views) {
        view.set_colour(view.colour.crop(frame.content));
        if (!view.disparity.empty()) view.disparity = view.disparity.crop(frame.content);
    }
    for (SourceView& neighbour : frame.neighbours) {
        if (!neighbour.colour.empty()) neighbour.set_colour(neighbour.colour.crop(frame.content));
    }
}

/// Corrects an eye that is cropped to the content, given a map between whole pictures.
SharedImage<Rgba> Rig::remap(const SharedImage<Rgba>& eye, EyeCorrection correction) {
    if (EyeMap& map = correction.map; map != EyeMap{}) {
        const Point origin{float(report_.content.x), float(report_.content.y)};
        map.ray_of_pixel = map.ray_of_pixel * Homography::shift(origin.x, origin.y);
        map.lens.centre = {map.lens.centre.x - origin.x, map.lens.centre.y - origin.y};
    }
    correction.resampling = settings_.resampling;
    return remap_eye(device_, eye, correction, eyes_);
}

void Rig::use_due_measurements(RigHistory& history) {
    const std::int64_t frame = history.frame;
    if (const auto lines = history.pending_lines.take_if_due(frame)) history.bars.add(*lines, frame);
    if (const auto matches = history.pending_matches.take_if_due(frame)) use_matches(*matches, history);
    if (const auto match = history.pending_coarse_match.take_if_due(frame)) use_coarse_match(*match, history);
    if (const auto depth = history.pending_depth.take_if_due(frame)) use_depth(*depth, history);
}

void Rig::use_matches(const EyeMatches& matches, RigHistory& history) {
    std::optional<Alignment> measured;
    if (matches.convincing()) {
        const Size size = report_.frame;
        measured = fit_alignment(matches, size);
        history.alignment.add(*measured, [size](const Alignment& a, const Alignment& b) {
            return row_difference(a, b, size) / harmless_row_difference(size);
        });
        if (const auto colour = fit_colour(matches)) {
            history.colour.add(*colour, [](const ColourMatch& a, const ColourMatch& b) {
                return level_difference(a, b) / kHarmlessLevelDifference;
            });
        }
    }
    report_.alignment = history.alignment.mean();
    report_.colour = history.colour.mean();
    const std::optional<int> mean_disparity = report_matches(matches, measured, report_);
    if (!history.typical_disparity) history.typical_disparity = mean_disparity;
    watch_for_faults(matches, history);
}

void Rig::use_coarse_match(const CoarseMatch& match, RigHistory& history) {
    if (match.scene) {
        history.range.add_scene(*match.scene);
        history.coarse_matches = std::min(history.coarse_matches + 1, kSwapMemory);
        history.swap_evidence += (match.swap_evidence - history.swap_evidence) / float(history.coarse_matches);
    }
    report_.scene = history.range.scene();
    report_.eyes_look_swapped = history.swap_evidence > kSwapEvidenceToWarn;
}

}  // namespace midview
