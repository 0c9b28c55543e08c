// Brings BT.2020 colour, high dynamic range included, to the gamut and range of an ordinary screen.
#pragma once

#include <cmath>
#include <cstdint>

#include "media/raster.hpp"

namespace midview {

/// The curves are tables, so that a pixel costs no power function and both processors agree.
struct ToneMap {
    static constexpr int kInputFractionBits = 2;
    static constexpr int kInputLevels = (255 << kInputFractionBits) + 1;
    static constexpr int kOutputLevels = 1024;

    struct Tables {
        float light[kInputLevels];          ///< Of a coded value; diffuse white is 1.
        std::uint8_t coded[kOutputLevels];  ///< Of the square root of light, which spaces the entries as the eye does.
    };

    const Tables* tables = nullptr;
    float knee = 1;  ///< Light above this is rolled off, to approach white.

    MIDVIEW_HD Rgba operator()(int red, int green, int blue) const {
        const float r = tables->light[red], g = tables->light[green], b = tables->light[blue];
        // From the primaries of BT.2020 to those of BT.709.
        const float r709 = 1.6605f * r - 0.5876f * g - 0.0728f * b;
        const float g709 = -0.1246f * r + 1.1329f * g - 0.0083f * b;
        const float b709 = -0.0182f * r - 0.1006f * g + 1.1187f * b;
        // One gain for all three, from the brightest, keeps the hue.
        const float peak = fmaxf(r709, fmaxf(g709, b709));
        const float excess = peak - knee, room = 1 - knee;
        const float gain = excess > 0 ? (knee + room * excess / (excess + room)) / peak : 1;
        return {encode(r709 * gain), encode(g709 * gain), encode(b709 * gain), 255};
    }

    MIDVIEW_HD std::uint8_t encode(float light) const {
        return tables->coded[clamp_index(int(rintf(sqrtf(fmaxf(light, 0)) * (kOutputLevels - 1))), kOutputLevels)];
    }
};

/// Keeps one tone map's tables in a device's memory.
class ToneMapCache {
public:
    /// Null for a raster that needs none.
    const ToneMap* for_raster(const Device& device, const Raster& raster);

private:
    Transfer transfer_ = Transfer::standard;
    Buffer storage_;
    ToneMap tone_map_;
};

}  // namespace midview
