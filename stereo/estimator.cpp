#include "stereo/estimator.hpp"

#include <algorithm>

#include "core/trace.hpp"
#include "stereo/eye_matcher.hpp"
#include "stereo/refine/refiner.hpp"
#include "stereo/resample.hpp"

namespace midview {
namespace {

DisparityRange clip_to_width(DisparityRange range, int width) {
    return {std::clamp(range.min, 1 - width, width - 1), std::clamp(range.max, 1 - width, width - 1)};
}

}  // namespace

class Estimator::Stages {
public:
    explicit Stages(const Device& on) : device(on), matcher(on), refiner(on), stabiliser(on) {}

    MatchTask make_task(const StereoPair& pair, DisparityRange range, Cost cost) {
        convert_to_grey(device, pair.left, grey[0].resize(device, pair.size()));
        convert_to_grey(device, pair.right, grey[1].resize(device, pair.size()));
        return {{grey[0], grey[1]}, pair, clip_to_width(range, pair.size().width), cost};
    }

    Device device;
    EyeMatcher matcher;
    Refiner refiner;
    Stabiliser stabiliser;
    Image<Grey> grey[2];
    Image<Disparity> raw[2];
};

Estimator::Estimator(const Device& device) : stages_(std::make_unique<Stages>(device)) {}

Estimator::~Estimator() = default;

DisparityPair Estimator::estimate(const StereoPair& pair, DisparityRange range, Succession succession,
                                  const StereoSettings& settings) {
    Stages& stages = *stages_;
    {
        const TraceScope scope(stages.device, "match");
        const MatchTask task = stages.make_task(pair, range, settings.cost);
        for (int eye : {0, 1})
            stages.matcher.match(Side(eye), task, settings, stages.raw[eye].resize(stages.device, pair.size()));
    }
    DisparityPair refined;
    {
        const TraceScope scope(stages.device, "refine");
        const EyePair<Disparity> raw{stages.raw[0], stages.raw[1]};
        refined = settings.refine.enabled ? stages.refiner.refine(pair, raw, range, settings.refine)
                                          : stages.refiner.complete(pair, raw, range);
    }
    return stages.stabiliser.stabilise(pair, {stages.grey[0], stages.grey[1]}, refined, succession,
                                       settings.stabiliser);
}

MotionField Estimator::motion() const {
    return stages_->stabiliser.motion();
}

ImageView<const Disparity> Estimator::estimate_view(const StereoPair& pair, DisparityRange range, float position,
                                                    const StereoSettings& settings) {
    Stages& stages = *stages_;
    const TraceScope scope(stages.device, "match");
    stages.matcher.match_view(position, stages.make_task(pair, range, settings.cost), settings,
                              stages.raw[0].resize(stages.device, pair.size()));
    return stages.raw[0];
}

DisparityPair Estimator::adopt(const StereoPair& pair, EyePair<Disparity> maps, DisparityRange range) {
    const TraceScope scope(stages_->device, "refine");
    return stages_->refiner.complete(pair, maps, range);
}

}  // namespace midview
