// Follows how far and how near a scene reaches, for fitting its depth to a display.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/readback.hpp"
#include "core/scene.hpp"

namespace midview {

/// Disparities in pixels, with the few farthest and nearest pixels left out.
struct DepthExtent {
    float far = 0;
    float near = 0;
};

/// Samples of the left map are read back a fixed number of frames late and smoothed over the source's time, so a
/// steady frame never waits and the result never depends on timing. A cut, a seek or a frame matched anew starts
/// afresh.
class DepthGauge {
public:
    static constexpr int kLag = 2;

    DepthExtent measure(const Device& device, const Scene& scene);

private:
    DepthExtent extent_of(const Readback<Disparity>& reading);

    std::array<Readback<Disparity>, kLag + 1> readings_;
    std::vector<Disparity> known_;
    std::size_t frames_in_shot_ = 0;
    std::uint64_t revision_ = 0;
    std::optional<double> time_;
    DepthExtent extent_;
};

}  // namespace midview
