// Reads a raster's pixels as 8-bit sRGB, with identical results on the CPU and the GPU.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>

#include "media/raster.hpp"

namespace midview {

/// Maps BT.2020 colour, HDR included, to the gamut and range of an ordinary screen. The curves are look-up tables, so
/// that a pixel costs no power function and the CPU and GPU agree exactly.
struct ToneMap {
    static constexpr int kInputFractionBits = 2;
    static constexpr int kInputLevels = (255 << kInputFractionBits) + 1;
    static constexpr int kOutputLevels = 1024;

    struct Tables {
        float light[kInputLevels];          ///< Linear light by coded value; diffuse white is 1.
        std::uint8_t coded[kOutputLevels];  ///< Coded value by the square root of light, for perceptually even steps.
    };

    const Tables* tables = nullptr;
    float knee = 1;  ///< Light above this level is compressed so that it approaches white.

    MIDVIEW_HD Rgba operator()(int red, int green, int blue) const {
        const float r = tables->light[red], g = tables->light[green], b = tables->light[blue];
        // Convert from BT.2020 primaries to BT.709.
        const float r709 = 1.6605f * r - 0.5876f * g - 0.0728f * b;
        const float g709 = -0.1246f * r + 1.1329f * g - 0.0083f * b;
        const float b709 = -0.0182f * r - 0.1006f * g + 1.1187f * b;
        // The brightest channel sets one gain for all three, which preserves the hue.
        const float peak = fmaxf(r709, fmaxf(g709, b709));
        const float excess = peak - knee, room = 1 - knee;
        const float gain = excess > 0 ? (knee + room * excess / (excess + room)) / peak : 1;
        return {encode(r709 * gain), encode(g709 * gain), encode(b709 * gain), 255};
    }

    MIDVIEW_HD std::uint8_t encode(float light) const {
        return tables->coded[clamp_index(int(rintf(sqrtf(fmaxf(light, 0)) * (kOutputLevels - 1))), kOutputLevels)];
    }
};

/// Builds tone maps on demand and keeps their tables in one device's memory.
class ToneMapCache {
public:
    /// Returns the raster's tone map, which is valid for the life of the cache, or null if it needs none. The first use
    /// of each transfer function waits for the device.
    const ToneMap* for_raster(const Device& device, const Raster& raster);

private:
    struct Entry {
        Buffer storage;
        ToneMap map;
    };
    std::map<Transfer, Entry> entries_;
};

/// Reads the pixels of a packed RGB raster.
struct RgbPixels {
    ImageView<const std::uint8_t> plane;

    MIDVIEW_HD Rgba operator()(Offset at) const {
        const std::uint8_t* pixel = plane.row(at.y) + 3 * at.x;
        return {pixel[0], pixel[1], pixel[2], 255};
    }
};

/// The Y'CbCr to R'G'B' matrix in fixed point. It expects chroma in sixteenths of a level.
struct YuvMatrix {
    static constexpr int kOutputBits = 20;  ///< The number of fractional bits in an 8-bit output level.

    explicit YuvMatrix(const YuvCoding& coding) {
        const int extra_bits = coding.bits - 8;
        const double full = (1 << coding.bits) - 1;
        const double white = 255.0 * (1 << kOutputBits);
        const double chroma_gain = white / (coding.full_range ? full : 224 << extra_bits) / 16;
        const double red = coding.red_weight, blue = coding.blue_weight, green = 1 - red - blue;
        black = coding.full_range ? 0 : 16 << extra_bits;
        neutral = 16 * (128 << extra_bits);
        luma_gain = int(std::lround(white / (coding.full_range ? full : 219 << extra_bits)));
        red_from_cr = int(std::lround(chroma_gain * 2 * (1 - red)));
        blue_from_cb = int(std::lround(chroma_gain * 2 * (1 - blue)));
        green_from_cr = int(std::lround(chroma_gain * 2 * (1 - red) * red / green));
        green_from_cb = int(std::lround(chroma_gain * 2 * (1 - blue) * blue / green));
    }

    int black, neutral;
    int luma_gain, red_from_cr, blue_from_cb, green_from_cr, green_from_cb;
};

/// Reads the pixels of a Y'CbCr raster whose stored values have the type `Sample`. Chroma is interpolated bilinearly
/// according to its siting.
template <class Sample, bool kToneMapped>
class YuvPixels {
public:
    YuvPixels(const Raster& raster, ToneMap tone_map)
        : coding_(*raster.yuv),
          matrix_(coding_),
          tone_map_(tone_map),
          luma_(raster.planes[0]),
          cb_(raster.planes[1]),
          cr_(raster.planes[coding_.interleaved_chroma ? 1 : 2]),
          chroma_step_(coding_.interleaved_chroma ? 2 : 1),
          chroma_width_(cb_.width / int(sizeof(Sample)) / chroma_step_) {
        if (coding_.interleaved_chroma) cr_.data += sizeof(Sample);
    }

    MIDVIEW_HD Rgba operator()(Offset at) const {
        // (x, y) is the position in the chroma planes, in quarters of a sample.
        const int x = coding_.chroma_shift_x ? 2 * at.x - coding_.centred_chroma : 4 * at.x;
        const int y = coding_.chroma_shift_y ? 2 * at.y - 1 : 4 * at.y;
        return colour(at, chroma(cb_, x, y), chroma(cr_, x, y));
    }

    bool has_half_width_chroma() const { return coding_.chroma_shift_x == 1; }

    /// Reads the two pixels of a row that belong to one column of half-width chroma, which must be neither the first
    /// nor the last. The result is the same as reading each, but no column is clamped, so a loop of calls vectorises.
    MIDVIEW_HD std::array<Rgba, 2> pair(int column, int row) const {
        const int y = coding_.chroma_shift_y ? 2 * row - 1 : 4 * row;
        const int centred = coding_.centred_chroma;
        const auto interpolate = [&](const Plane& plane) {
            const auto in_column = [&](int x) {
                return (4 - (y & 3)) * sample(plane, x * chroma_step_, clamp_index(y >> 2, plane.height)) +
                       (y & 3) * sample(plane, x * chroma_step_, clamp_index((y >> 2) + 1, plane.height));
            };
            const int own = in_column(column);
            return std::array{4 * own + centred * (in_column(column - 1) - own),
                              4 * own + (2 - centred) * (in_column(column + 1) - own)};
        };
        const std::array<int, 2> cb = interpolate(cb_), cr = interpolate(cr_);
        return {colour({2 * column, row}, cb[0], cr[0]), colour({2 * column + 1, row}, cb[1], cr[1])};
    }

private:
    using Plane = ImageView<const std::uint8_t>;

    MIDVIEW_HD Rgba colour(Offset at, int coded_cb, int coded_cr) const {
        const int cb = coded_cb - matrix_.neutral;
        const int cr = coded_cr - matrix_.neutral;
        const int grey = (sample(luma_, at.x, at.y) - matrix_.black) * matrix_.luma_gain;
        const int red = grey + matrix_.red_from_cr * cr;
        const int green = grey - matrix_.green_from_cr * cr - matrix_.green_from_cb * cb;
        const int blue = grey + matrix_.blue_from_cb * cb;
        if constexpr (kToneMapped) {
            constexpr int kBits = ToneMap::kInputFractionBits;
            return tone_map_(level<kBits>(red), level<kBits>(green), level<kBits>(blue));
        } else {
            return {std::uint8_t(level<0>(red)), std::uint8_t(level<0>(green)), std::uint8_t(level<0>(blue)), 255};
        }
    }

    /// Masks the unused high bits of a 16-bit word. A raw file may set them, which would overflow the matrix.
    MIDVIEW_HD int sample(const Plane& plane, int x, int y) const {
        const int stored = reinterpret_cast<const Sample*>(plane.row(y))[x];
        return sizeof(Sample) == 1 ? stored : stored & ((1 << coding_.bits) - 1);
    }

    MIDVIEW_HD int chroma(const Plane& plane, int x, int y) const {
        const int left = clamp_index(x >> 2, chroma_width_) * chroma_step_;
        const int right = clamp_index((x >> 2) + 1, chroma_width_) * chroma_step_;
        const int top = clamp_index(y >> 2, plane.height);
        const int bottom = clamp_index((y >> 2) + 1, plane.height);
        const int upper = (4 - (x & 3)) * sample(plane, left, top) + (x & 3) * sample(plane, right, top);
        const int lower = (4 - (x & 3)) * sample(plane, left, bottom) + (x & 3) * sample(plane, right, bottom);
        return (4 - (y & 3)) * upper + (y & 3) * lower;
    }

    template <int kFractionBits>
    MIDVIEW_HD static int level(int value) {
        constexpr int kShift = YuvMatrix::kOutputBits - kFractionBits;
        return clamp_index((value + (1 << (kShift - 1))) >> kShift, (255 << kFractionBits) + 1);
    }

    YuvCoding coding_;
    YuvMatrix matrix_;
    ToneMap tone_map_;
    Plane luma_, cb_, cr_;
    int chroma_step_;
    int chroma_width_;
};

/// Calls `use` with the RgbPixels or YuvPixels that reads `raster`. If `tone_map` is null, HDR values stay as coded.
template <class Use>
void with_pixels(const Raster& raster, const ToneMap* tone_map, Use use) {
    if (!raster.yuv) return use(RgbPixels{raster.planes[0]});
    const auto with_samples = [&](auto sample) {
        using Sample = decltype(sample);
        if (tone_map) return use(YuvPixels<Sample, true>(raster, *tone_map));
        use(YuvPixels<Sample, false>(raster, {}));
    };
    if (raster.yuv->bits > 8) return with_samples(std::uint16_t());
    with_samples(std::uint8_t());
}

}  // namespace midview
