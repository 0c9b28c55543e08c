#include "stereo/temporal/stabiliser.hpp"

#include <cmath>
#include <utility>

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "stereo/temporal/stabiliser_stages.hpp"

namespace midview {

using namespace stabilising;

namespace {

/// Motion is found at half size or less, on at most about this many pixels.
constexpr double kTrackedPixels = 640 * 360;

int tracking_reduction(Size size) {
    return std::max(2, int(std::ceil(std::sqrt(double(size.area()) / kTrackedPixels) - 0.1)));
}

struct HistoryImages {
    Image<Disparity> disparity;
    Image<Confidence> confidence;
    Image<Recollection> memory;

    History resize(const Device& device, Size size) {
        return {disparity.resize(device, size), confidence.resize(device, size), memory.resize(device, size)};
    }
};

}  // namespace

struct Stabiliser::Eye {
    HistoryImages now;
    HistoryImages before;
    Image<Disparity> drift;
};

void StabiliserSettings::declare(Parameters& parameters) {
    parameters.group("Stabilisation");
    parameters.number("steadiness", steadiness, {0, 1}, "",
                      "How firmly video holds depth from frame to frame; 0 is off");
    tracker.declare(parameters);
}

Stabiliser::Stabiliser(const Device& device) : device_(device), tracker_(device), eyes_(2) {}
Stabiliser::~Stabiliser() = default;

DisparityPair Stabiliser::stabilise(const StereoPair& pair, const GreyPair& grey, const DisparityPair& matched,
                                    Succession succession, const StabiliserSettings& settings) {
    // Inactive until this frame is through, so that a failure on the way leaves no half-made past.
    if (!std::exchange(active_, false)) succession = Succession::starts_shot;
    if (!settings.enabled()) return matched;

    const Size size = pair.size();
    const ImageView<const Grey> frames[] = {grey.left, grey.right};
    tracker_.track(frames, tracking_reduction(size), succession, settings.tracker);

    const TraceScope scope(device_, "stabilise");
    const Sight sights[] = {{pair.left, pair.right, grey.left, matched.left, matched.confidence.left, -1},
                            {pair.right, pair.left, grey.right, matched.right, matched.confidence.right, 1}};
    for (int side = 0; side < 2; ++side) {
        Eye& eye = eyes_[side];
        if (succession == Succession::follows) std::swap(eye.now, eye.before);
        const History after = eye.now.resize(device_, size);
        if (!tracker_.has_past()) {
            for_each_pixel(device_, size, StartHistory{sights[side], after});
            continue;
        }
        const History before = eye.before.resize(device_, size);
        const MotionField field = tracker_.field(side);
        const Size tiles{ceil_div(field.motion.width, kDriftTile), ceil_div(field.motion.height, kDriftTile)};
        for_each_pixel(device_, tiles, MeasureDrift{sights[side], field, before, eye.drift.resize(device_, tiles)});
        for_each_pixel(device_, size,
                       CarryDisparity{sights[side], field, eye.drift, before, after, int(255 * settings.steadiness)});
    }
    active_ = true;
    const HistoryImages &left = eyes_[0].now, &right = eyes_[1].now;
    return {left.disparity, right.disparity, {left.confidence, right.confidence}};
}

}  // namespace midview
