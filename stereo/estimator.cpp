#include "stereo/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "core/trace/trace.hpp"
#include "stereo/learned/depth_net.hpp"
#include "stereo/neighbours.hpp"
#include "stereo/upsample.hpp"

namespace midview {
namespace {

DisparityRange clip_to_width(DisparityRange range, int width) {
    return {std::clamp(range.min, 1 - width, width - 1), std::clamp(range.max, 1 - width, width - 1)};
}

bool is_learned(const RefineSettings& settings) {
    return settings.enabled && settings.kind == Refinement::learned;
}

}  // namespace

StereoHistory Estimator::estimate(Frame& frame, const StereoHistory& previous, const StereoSettings& settings) {
    if (!frame.eye(Side::left).disparity.empty()) {
        densify_given_maps(frame);
        return {};
    }
    return stabiliser_.stabilise(frame, previous, settings.stabiliser, [&] {
        const Frame matched = match_coarse_to_fine(frame, 1, frame.range, settings);
        for (Side side : kSides) {
            frame.eye(side).disparity = matched.eye(side).disparity;
            frame.eye(side).confidence = matched.eye(side).confidence;
        }
    });
}

/// Returns one level of the frame's pyramid with its maps. A level whose cost volume is over the limit, or which is too
/// large for DepthNet, gets them by upsampling those of the next level.
Frame Estimator::match_coarse_to_fine(Frame& frame, int factor, DisparityRange range, const StereoSettings& settings) {
    const PyramidLevel left = pyramid_.level(device_, frame.eye(Side::left), factor);
    const PyramidLevel right = pyramid_.level(device_, frame.eye(Side::right), factor);
    const GreyPair grey{left.grey, right.grey};
    Frame level(left.colour, right.colour);
    level.range = clip_to_width(range, level.size.width);

    if (double(level.size.area()) * level.range.count() > 1e6 * settings.volume_limit ||
        (is_learned(settings.refine) && level.size.area() > DepthNet::kMaxPixels)) {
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
    refine(level, settings.refine);
    consult_neighbours(frame, factor, level, settings);
    return level;
}

void Estimator::refine(Frame& level, const RefineSettings& settings) {
    const TraceScope scope(device_, "refine");
    if (is_learned(settings)) {
        const std::string& path = settings.weights;
        const auto load = [&] { return std::make_shared<DepthNet>(device_, nn::Weights::load(path)); };
        depth_net_.get(path, load)->refine(level, raw_.pair(), level.range);
    } else {
        depth_net_.clear();
        refiner_.refine(level, raw_.pair(), level.range, settings);
    }
}

/// Matches each eye of `level`, which is that level of the frame's pyramid, against the camera beyond it.
void Estimator::consult_neighbours(Frame& frame, int factor, Frame& level, const StereoSettings& settings) {
    // The neighbours mostly supply occlusions, for which half the size of a large picture is enough.
    constexpr std::size_t kMostPixelsAtFullSize = 1'000'000;
    // A far neighbour sees too little of what the eye sees.
    constexpr float kFarthest = 3;
    const int reduction = level.size.area() > kMostPixelsAtFullSize ? 2 : 1;
    for (const Side side : kSides) {
        SourceView& neighbour = frame.neighbours[std::size_t(side)];
        const float baseline = std::abs(neighbour.camera.x - frame.eye(side).camera.x) / frame.baseline();
        if (neighbour.colour.empty() || baseline > kFarthest) continue;
        const float scale = baseline / float(reduction);
        const DisparityRange range{int(std::floor(float(level.range.min) * scale)),
                                   int(std::ceil(float(level.range.max) * scale))};
        if (range.count() > kMaxDisparityCount || std::max(-range.min, range.max) > kMaxDisparity) continue;

        const TraceScope scope(device_, "neighbour");
        PyramidLevel left = pyramid_.level(device_, neighbour, factor * reduction);
        PyramidLevel right = pyramid_.level(device_, frame.eye(side), factor * reduction);
        if (side == Side::right) std::swap(left, right);
        raw_.resize(device_, left.grey.size());
        const MatchTask task{
            {left.grey, right.grey}, {left.colour, right.colour}, clip_to_width(range, left.grey.width), settings.cost};
        matcher_.match_eye(opposite(side), task, settings, raw_[Side::left]);
        median_3x3(device_, raw_[Side::left], raw_[Side::right]);
        consult_neighbour(device_, side,
                          {pyramid_.level(device_, neighbour, factor).colour, raw_[Side::right], reduction, baseline},
                          consulted_, level);
    }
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
