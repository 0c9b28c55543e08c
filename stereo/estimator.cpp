#include "stereo/estimator.hpp"

#include <algorithm>

#include "core/trace/trace.hpp"
#include "stereo/learned/depth_net.hpp"
#include "stereo/upsample.hpp"

namespace midview {
namespace {

DisparityRange clip_to_width(DisparityRange range, int width) {
    return {std::clamp(range.min, 1 - width, width - 1), std::clamp(range.max, 1 - width, width - 1)};
}

}  // namespace

StereoHistory Estimator::estimate(Frame& frame, const StereoHistory& previous, const StereoSettings& settings) {
    if (!frame.eye(Side::left).disparity.empty()) {
        densify_given_maps(frame);
        return {};
    }
    const Frame matched = match_coarse_to_fine(frame, 1, frame.range, settings);
    for (Side side : kSides) {
        frame.eye(side).disparity = matched.eye(side).disparity;
        frame.eye(side).confidence = matched.eye(side).confidence;
    }
    return stabiliser_.stabilise(frame, previous, settings.stabiliser);
}

/// Returns one level of the frame's pyramid with its maps. A level whose cost volume is over the limit, or which is too
/// large for DepthNet, gets them by upsampling those of the next level.
Frame Estimator::match_coarse_to_fine(Frame& frame, int factor, DisparityRange range, const StereoSettings& settings) {
    const PyramidLevel left = pyramid_.level(device_, frame.eye(Side::left), factor);
    const PyramidLevel right = pyramid_.level(device_, frame.eye(Side::right), factor);
    const GreyPair grey{left.grey, right.grey};
    Frame level(left.colour, right.colour);
    level.range = clip_to_width(range, level.size.width);

    const bool learned = settings.refine.enabled && settings.refine.kind == Refinement::learned;
    if (double(level.size.area()) * level.range.count() > 1e6 * settings.volume_limit ||
        (learned && level.size.area() > DepthNet::kMaxPixels)) {
        const DisparityRange half{level.range.min >> 1, level.range.max >> 1};
        const Frame coarse = match_coarse_to_fine(frame, 2 * factor, half, settings);
        const TraceScope scope(device_, "enlarge");
        upsample_maps(device_, coarse, grey, upsampled_[factor], level);
        return level;
    }

    raw_.resize(device_, level.size);
    {
        const TraceScope scope(device_, "match");
        matcher_.match_eyes({grey, level.pair(), level.range, settings.cost}, settings, raw_);
    }
    const TraceScope scope(device_, "refine");
    if (learned) {
        const std::string& path = settings.refine.weights;
        const auto load = [&] { return std::make_shared<DepthNet>(device_, nn::Weights::load(path)); };
        depth_net_.get(path, load)->refine(level, raw_.pair(), level.range);
    } else {
        depth_net_.clear();
        refiner_.refine(level, raw_.pair(), level.range, settings.refine);
    }
    return level;
}

void Estimator::densify_given_maps(Frame& frame) {
    const TraceScope scope(device_, "refine");
    const Frame given = frame;
    EyePair<Disparity> maps{given.maps().left, given.maps().right};
    if (maps.right.empty()) {
        raw_.resize(device_, maps.size());
        matcher_.warp_to_right_eye(maps.left, raw_[Side::right]);
        maps.right = raw_[Side::right];
    }
    refiner_.refine(frame, maps, {-kMaxDisparity, kMaxDisparity}, {.enabled = false});
}

SharedImage<Disparity> Estimator::match_view(Frame frame, float position, const StereoSettings& settings) {
    const TraceScope scope(device_, "match");
    const StereoPair pair = frame.pair();
    const GreyPair grey = settings.cost == Cost::colour ? GreyPair{} : pyramid_.level(device_, frame, 1).grey;
    SharedImage<Disparity> map;
    matcher_.match_view(position, {grey, pair, clip_to_width(frame.range, pair.size().width), settings.cost}, settings,
                        map.allocate(view_maps_, device_, pair.size()));
    return map;
}

}  // namespace midview
