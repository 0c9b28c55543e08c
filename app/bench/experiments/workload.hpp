// The frame that the experiments draw: the middle view of a benchmark's input, by the classic chain.
#pragma once

#include "app/bench/bench.hpp"
#include "render/classic/classic_synthesizer.hpp"
#include "render/paint/painter.hpp"
#include "stereo/local/local_matcher.hpp"

namespace midview::experiments {

inline constexpr float kPosition = 0.5f;

/// Its images lie on the benchmark's device.
class Workload {
public:
    /// Sub-pixel is turned off, since the separate stages have none.
    Workload(Bench& bench, const LocalSettings& matching);

    /// K1 to K3 as the product runs them, into `map`.
    void match();

    const Device device;
    const DeviceEyes eyes;
    const MatchTask task;
    LocalSettings settings;
    Image<Disparity> map;
    /// Paints from `map`.
    Drawing drawing{};

private:
    LocalMatcher matcher_;
};

/// 255 on about that share of the pixels, in upright strips as occlusions are, and 0 elsewhere. In host memory.
Image<Grey> make_occlusion_mask(Size size, int percent);

}  // namespace midview::experiments
