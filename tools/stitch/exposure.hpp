// Gain compensation, which equalises exposure and white balance between photos.
#pragma once

#include <algorithm>

#include "core/deferred.hpp"
#include "tools/stitch/bundle.hpp"
#include "tools/stitch/photo.hpp"

namespace midview::stitching {

/// The factors for red, green and blue.
using Gain = std::array<float, 3>;

/// A gain with a shoulder, like a camera's own tone curve. White stays white, so a brightened photo keeps its
/// highlights and the clipped sky of a darkened one does not turn grey.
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

/// The channel sums of one block of an overlap, in each of its two photos.
struct BlockSums {
    int first[3];
    int second[3];
};

/// Returns one gain for each photo, such that the overlaps agree and the gains' product is 1. It waits for the device.
/// `block_sums` is scratch storage.
std::vector<Gain> match_exposures(const Device& device, std::span<const Photo> photos, const Bundle& bundle,
                                  Readback<BlockSums>& block_sums);

}  // namespace midview::stitching
