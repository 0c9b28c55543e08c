// Evens out exposure and white balance between photographs.
#pragma once

#include <algorithm>

#include "core/readback.hpp"
#include "tools/stitch/bundle.hpp"
#include "tools/stitch/shot.hpp"

namespace midview::stitching {

/// For red, green and blue.
using Gain = std::array<float, 3>;

/// A gain with a shoulder, like a camera's own: white stays white, so that a brightened photograph keeps its
/// highlights and the blown-out sky of a darkened one does not turn grey.
class ToneCurve {
public:
    explicit ToneCurve(float gain)
        : gain_(gain),
          knee_(kLinearUpTo * std::min(gain, 1 / gain)),
          bend_(gain / (255 - gain * knee_) - 1 / (255 - knee_)) {}

    MIDVIEW_HD std::uint8_t operator()(float level) const {
        const float above = fmaxf(fminf(level, 255) - knee_, 0);
        return std::uint8_t(lrintf(gain_ * (fmaxf(fminf(level, knee_), 0) + above / (1 + bend_ * above))));
    }

private:
    static constexpr float kLinearUpTo = 210;

    float gain_;
    float knee_;
    float bend_;
};

/// The sums of one part of an overlap in both photographs.
struct BlockSums {
    int first[3];
    int second[3];
};

/// One for each shot, under which the overlaps agree; their product is 1. Waits for the device.
std::vector<Gain> match_exposures(const Device& device, std::span<const Shot> shots, const Bundle& bundle,
                                  Readback<BlockSums>& room);

}  // namespace midview::stitching
