#include "stereo/temporal/stabiliser.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/for_each_pixel.hpp"
#include "core/stereo.hpp"
#include "core/trace/trace.hpp"
#include "vision/flow/motion.hpp"

namespace midview {
namespace {

/// One eye's history, as the previous frame left it and as this frame writes it.
struct PreviousHistory {
    ImageView<const Disparity> disparity;
    ImageView<const Confidence> confidence;
    ImageView<const PixelHistory> pixels;
};

struct NextHistory {
    ImageView<Disparity> disparity;
    ImageView<Confidence> confidence;
    ImageView<PixelHistory> pixels;
};

/// One eye of the present frame, with the matcher's result for it.
struct MatchedEye {
    ImageView<const Rgba> colour;
    ImageView<const Rgba> other_eye;
    ImageView<const Grey> grey;
    ImageView<const Disparity> disparity;
    ImageView<const Confidence> confidence;
    int towards_other;  ///< The sign with which a disparity leads to the other eye's column.
};

/// Returns the trust that one frame's match adds to a pixel.
MIDVIEW_HD int evidence(Confidence confidence) {
    return 8 + confidence * 24 / 256;
}

struct StartHistory {
    MatchedEye eye;
    NextHistory after;

    MIDVIEW_HD void operator()(int x, int y) const {
        after.disparity(x, y) = eye.disparity(x, y);
        after.confidence(x, y) = eye.confidence(x, y);
        after.pixels(x, y) = {eye.grey(x, y), std::uint8_t(evidence(eye.confidence(x, y)))};
    }
};

/// The side of a tile of the drift map, in cells of the motion field.
inline constexpr int kDriftTile = 4;

/// Measures how much the disparity has changed since the last frame in and around a tile, as it does when an object
/// approaches. Without this correction the temporal average would lag behind the object. One thread handles a tile.
struct MeasureDrift {
    static constexpr int kSide = 5;
    static constexpr int kSamples = kSide * kSide;
    static constexpr int kSpacing = 3;

    MatchedEye eye;
    MotionField field;
    PreviousHistory before;
    ImageView<Disparity> drift;

    MIDVIEW_HD static int cell(int tile, int sample, int cells) {
        return clamp_index(tile * kDriftTile + kDriftTile / 2 + kSpacing * (sample - kSide / 2), cells);
    }

    MIDVIEW_HD void operator()(int tile_x, int tile_y) const {
        int changes[kSamples];
        int weights[kSamples];
        MIDVIEW_UNROLL
        for (int i = 0; i < kSamples; ++i) {
            const int cell_x = cell(tile_x, i % kSide, field.motion.width);
            const int cell_y = cell(tile_y, i / kSide, field.motion.height);
            const Motion back = field.motion(cell_x, cell_y);
            const int x = cell_x * field.reduction;
            const int y = cell_y * field.reduction;
            const int from_x = x + nearest_pixel(back.x * field.reduction);
            const int from_y = y + nearest_pixel(back.y * field.reduction);
            changes[i] = eye.disparity(x, y) - before.disparity.clamped(from_x, from_y);
            const int confidence = std::min(eye.confidence(x, y), before.confidence.clamped(from_x, from_y));
            weights[i] = field.age(cell_x, cell_y) > 0 ? confidence : 0;
        }

        // Mean shift with a shrinking window. A prior of one trusted sample at zero holds the result still where few
        // samples are trusted.
        int mean = 0;
        for (int reach = 8 * kSubpixels; reach >= kSubpixels / 2; reach /= 4) {
            int sum = 0, total = 256;
            MIDVIEW_UNROLL
            for (int i = 0; i < kSamples; ++i) {
                const int weight = __builtin_abs(changes[i] - mean) <= reach ? weights[i] : 0;
                sum += weight * changes[i];
                total += weight;
            }
            mean = sum / total;
        }
        drift(tile_x, tile_y) = Disparity(mean - (mean > 0) + (mean < 0));  // The last sixteenth of a pixel is noise.
    }
};

/// Each pixel keeps the disparity of its predecessor until the evidence against that disparity outweighs its trust.
struct PropagateDisparity {
    MatchedEye eye;
    MotionField field;
    ImageView<const Disparity> drift;
    PreviousHistory before;
    NextHistory after;
    int max_trust;

    struct Predecessor {
        int x = 0, y = 0;
        int cost = INT32_MAX;  ///< The difference in appearance and position, in grey levels.
    };

    /// Chooses among the four pixels around the end of the flow vector, by distance and by grey level. The grey level
    /// keeps a depth edge on its colour edge, where rounding alone would let it creep.
    MIDVIEW_HD Predecessor find_predecessor(int x, int y, Motion back) const {
        constexpr int kLevelsPerPixel = 12;
        const int exact_x = x * kMotionSteps + back.x * field.reduction;
        const int exact_y = y * kMotionSteps + back.y * field.reduction;
        Predecessor best;
        MIDVIEW_UNROLL
        for (int corner = 0; corner < 4; ++corner) {
            const int from_x = (exact_x >> kMotionBits) + corner % 2;
            const int from_y = (exact_y >> kMotionBits) + corner / 2;
            const int off =
                __builtin_abs(from_x * kMotionSteps - exact_x) + __builtin_abs(from_y * kMotionSteps - exact_y);
            const int cost = __builtin_abs(before.pixels.clamped(from_x, from_y).grey - eye.grey(x, y)) +
                             (off * kLevelsPerPixel >> kMotionBits);
            if (cost < best.cost) best = {from_x, from_y, cost};
        }
        return best;
    }

    /// Returns the truncated SAD between the eyes at a disparity, over a cross of five pixels.
    MIDVIEW_HD int mismatch(int x, int y, int disparity) const {
        const int shift = eye.towards_other * whole_pixels(disparity);
        const auto at = [&](int dx, int dy) {
            const Rgba own = eye.colour.clamped(x + dx, y + dy);
            return std::min(colour_distance(own, eye.other_eye.clamped(x + dx + shift, y + dy)), 60);
        };
        return 2 * at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1);
    }

    /// Returns the trust lost when the matcher contradicts the held disparity. A pixel whose grey level is unchanged
    /// has probably kept its depth, so it loses trust slowly, except in a tracker's first frames. If its level has
    /// changed, an edge is passing, and the matching cost decides at once.
    MIDVIEW_HD int trust_lost_to_matcher(int x, int y, int held, Grey remembered, int age) const {
        constexpr int kMismatchNoise = 10;
        constexpr int kGreyNoise = 8;
        const Confidence confidence = eye.confidence(x, y);
        const int worse = std::max(mismatch(x, y, held) - mismatch(x, y, eye.disparity(x, y)) - kMismatchNoise, 0);
        const int contrary = evidence(confidence) + worse * confidence / 256;
        const int start_up = 1 + (64 >> std::min(age * age, 7));
        const int changed = std::max(__builtin_abs(remembered - eye.grey(x, y)) - kGreyNoise, 0);
        return (start_up * contrary + 8) / 32 + changed * (8 + 2 * worse);
    }

    /// Returns the trust lost to fast motion, sideways or in depth. Tracking errs there, and flicker goes unseen.
    MIDVIEW_HD static int trust_lost_to_speed(Motion back, int approach) {
        constexpr int kSlowSpeed = 4 * kMotionSteps;
        constexpr int kSlowApproach = kSubpixels / 2;
        return std::max(motion_distance(back, {}) - kSlowSpeed, 0) +
               16 * std::max(__builtin_abs(approach) - kSlowApproach, 0);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr int kMostChangeIfTracked = 32;
        constexpr int kMostChangeIfLost = 8;
        const StartHistory restart{eye, after};
        const int cell_x = x / field.reduction, cell_y = y / field.reduction;
        const int age = field.age(cell_x, cell_y);
        const Motion back = field.motion(cell_x, cell_y);
        const Predecessor from = find_predecessor(x, y, back);
        if (!before.pixels.contains(from.x, from.y)) return restart(x, y);
        if (from.cost > (age > 0 ? kMostChangeIfTracked : kMostChangeIfLost)) return restart(x, y);

        const int approach = drift(cell_x / kDriftTile, cell_y / kDriftTile);
        constexpr int kMost = kMaxDisparity * kSubpixels;
        int held = std::min(std::max(before.disparity(from.x, from.y) + approach, -kMost), +kMost);
        int confidence = before.confidence(from.x, from.y);
        PixelHistory own = before.pixels(from.x, from.y);
        const int change = eye.disparity(x, y) - held;
        if (__builtin_abs(change) <= kSubpixels) {
            const int gain = evidence(eye.confidence(x, y));
            const int share = 256 * gain / (2 * own.trust + gain);
            held += (change * share + 128) >> 8;
            confidence += ((eye.confidence(x, y) - confidence) * share + 128) >> 8;
            own = {Grey((3 * own.grey + eye.grey(x, y) + 2) / 4), std::uint8_t(std::min(own.trust + gain, max_trust))};
        } else {
            const int trust =
                own.trust - trust_lost_to_matcher(x, y, held, own.grey, age) - trust_lost_to_speed(back, approach);
            if (trust < 0) return restart(x, y);
            own.trust = std::uint8_t(trust);
        }
        after.disparity(x, y) = Disparity(held);
        after.confidence(x, y) = Confidence(confidence);
        after.pixels(x, y) = own;
    }
};

/// Optical flow is computed at half size or less, on at most about this many pixels.
constexpr double kTrackedPixels = 640 * 360;

int tracking_reduction(Size size) {
    return std::max(2, int(std::ceil(std::sqrt(double(size.area()) / kTrackedPixels) - 0.1)));
}

}  // namespace

void StabiliserSettings::declare(Parameters& parameters) {
    parameters.group("Stabilisation");
    parameters.number("steadiness", steadiness, {0, 1}, "",
                      "How firmly video holds depth from frame to frame; 0 is off");
    parameters.needing({"--steadiness above 0", [this] { return enabled(); }}, [&] { tracker.declare(parameters); });
}

StereoHistory Stabiliser::stabilise(Frame& frame, const StereoHistory& previous, const StabiliserSettings& settings,
                                    const std::function<void()>& match) {
    if (!settings.enabled()) {
        match();
        return {};
    }
    const Size size = frame.pair().size();
    const GreyPair grey = pyramid_.level(device_, frame, 1).grey;
    const int reduction = tracking_reduction(size);
    const ImageView<const Shade> clips[] = {pyramid_.level(device_, frame.eye(Side::left), reduction).shades,
                                            pyramid_.level(device_, frame.eye(Side::right), reduction).shades};
    const bool continues = previous.eyes[0].disparity.size() == size;
    StereoHistory history;
    const Tracks earlier = continues ? previous.tracks : Tracks{};
    tracking_.run_both([&] { history.tracks = tracker_.track(clips, reduction, earlier, settings.tracker); }, match);

    const TraceScope scope(device_, "stabilise");
    for (Side side : kSides) {
        SourceView& view = frame.eye(side);
        const SourceView matched = view;
        const MatchedEye eye{view.colour,        frame.eye(opposite(side)).colour,
                             eye_of(grey, side), matched.disparity,
                             matched.confidence, side == Side::left ? -1 : 1};
        const DepthPool::Maps maps = maps_.allocate(device_, view);
        StereoHistory::Eye& kept = history.eyes[int(side)] = {view.disparity, view.confidence, {}};
        const NextHistory after{maps.disparity, maps.confidence, kept.pixels.allocate(pixels_, device_, size)};
        if (!history.tracks.has_previous()) {
            for_each_pixel(device_, size, StartHistory{eye, after});
            continue;
        }
        const StereoHistory::Eye& last = previous.eyes[int(side)];
        const PreviousHistory before{last.disparity, last.confidence, last.pixels};
        const MotionField field = history.tracks.field(int(side));
        const Size tiles{ceil_div(field.motion.width, kDriftTile), ceil_div(field.motion.height, kDriftTile)};
        for_each_pixel(device_, tiles, MeasureDrift{eye, field, before, drift_.resize(device_, tiles)});
        for_each_pixel(device_, size,
                       PropagateDisparity{eye, field, drift_, before, after, int(255 * settings.steadiness)});
    }
    return history;
}

}  // namespace midview
