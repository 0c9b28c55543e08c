#include "stereo/estimator.hpp"

#include <algorithm>
#include <deque>

#include "core/trace/trace.hpp"
#include "stereo/enlarge.hpp"
#include "stereo/raw_matcher.hpp"
#include "stereo/refine/refiner.hpp"
#include "stereo/resample.hpp"

namespace midview {
namespace {

DisparityRange clip_to_width(DisparityRange range, int width) {
    return {std::clamp(range.min, 1 - width, width - 1), std::clamp(range.max, 1 - width, width - 1)};
}

DisparityRange half_range(DisparityRange range) {
    return {range.min >> 1, range.max >> 1};
}

/// One size of the pair: the given one, or half of the level before.
struct Level {
    EyeImages<Rgba> halved;
    EyeImages<Grey> grey;
    Enlarger enlarger;
};

}  // namespace

class Estimator::Stages {
public:
    Stages(const Device& on, bool match_on_gl) : device(on), matcher(on, match_on_gl), refiner(on), stabiliser(on) {}

    MatchTask make_task(const StereoPair& pair, DisparityRange range, Cost cost, std::size_t depth = 0) {
        EyeImages<Grey>& grey = level(depth).grey;
        grey.resize(device, pair.size());
        for (Side side : kSides) convert_to_grey(device, eye_of(pair, side), grey[side]);
        return {grey.pair(), pair, clip_to_width(range, pair.size().width), cost};
    }

    /// Halves the task until its volume is within the limit, matches it, and enlarges the maps again.
    DisparityPair coarse_to_fine(const MatchTask& task, const StereoSettings& settings, std::size_t depth = 0) {
        const Size size = task.size();
        if (double(size.area()) * task.range.count() <= 1e6 * settings.volume_limit)
            return match_and_refine(task, settings);

        EyeImages<Rgba>& halved = level(depth + 1).halved;
        halved.resize(device, half_size(size));
        for (Side side : kSides) halve(device, eye_of(task.colour, side), halved[side]);
        const DisparityPair coarse =
            coarse_to_fine(make_task(halved.pair(), half_range(task.range), task.cost, depth + 1), settings, depth + 1);
        const TraceScope scope(device, "enlarge");
        return level(depth).enlarger.enlarge(device, coarse, halved.pair(), task.colour, task.grey, task.range);
    }

    DisparityPair match_and_refine(const MatchTask& task, const StereoSettings& settings) {
        raw.resize(device, task.size());
        {
            const TraceScope scope(device, "match");
            matcher.match_eyes(task, settings, raw);
        }
        const TraceScope scope(device, "refine");
        return refiner.refine(task.colour, raw.pair(), task.range, settings.refine);
    }

    Level& level(std::size_t depth) {
        if (levels.size() <= depth) levels.resize(depth + 1);
        return levels[depth];
    }

    Device device;
    std::deque<Level> levels;
    RawMatcher matcher;
    EyeImages<Disparity> raw;
    OtherEyeProjector projector;
    Refiner refiner;
    Stabiliser stabiliser;
};

Estimator::Estimator(const Device& device, bool match_on_gl) : stages_(std::make_unique<Stages>(device, match_on_gl)) {}

Estimator::~Estimator() = default;

DisparityPair Estimator::estimate(const StereoPair& pair, DisparityRange range, Succession succession,
                                  const StereoSettings& settings) {
    const MatchTask task = stages_->make_task(pair, range, settings.cost);
    const DisparityPair matched = stages_->coarse_to_fine(task, settings);
    return stages_->stabiliser.stabilise(pair, task.grey, matched, succession, settings.stabiliser);
}

ImageView<const Disparity> Estimator::estimate_view(const StereoPair& pair, DisparityRange range, float position,
                                                    const StereoSettings& settings) {
    Stages& stages = *stages_;
    const TraceScope scope(stages.device, "match");
    stages.raw.resize(stages.device, pair.size());
    const MatchTask task = settings.cost == Cost::colour
                               ? MatchTask{{}, pair, clip_to_width(range, pair.size().width), Cost::colour}
                               : stages.make_task(pair, range, settings.cost);
    stages.matcher.match_view(position, task, settings, stages.raw[Side::left]);
    return stages.raw[Side::left];
}

DisparityPair Estimator::adopt(const StereoPair& pair, EyePair<Disparity> maps) {
    Stages& stages = *stages_;
    const TraceScope scope(stages.device, "refine");
    if (maps.right.empty()) {
        stages.raw.resize(stages.device, pair.size());
        stages.projector.project(stages.device, Side::left, maps.left, stages.raw[Side::right]);
        maps.right = stages.raw[Side::right];
    }
    return stages.refiner.refine(pair, maps, {-kMaxDisparity, kMaxDisparity}, {.enabled = false});
}

MotionField Estimator::motion() const {
    return stages_->stabiliser.motion();
}

}  // namespace midview
