// Reads one pixel of a raster as sRGB, on either processor.
#pragma once

#include <cmath>
#include <cstdint>

#include "media/raster.hpp"
#include "media/tone_map.hpp"

namespace midview {

struct RgbPixels {
    ImageView<const std::uint8_t> plane;

    MIDVIEW_HD Rgba operator()(Offset at) const {
        const std::uint8_t* pixel = plane.row(at.y) + 3 * at.x;
        return {pixel[0], pixel[1], pixel[2], 255};
    }
};

/// Y'CbCr to R'G'B' in fixed point, so that both processors agree exactly. Chroma comes in sixteenths of a level.
struct YuvMatrix {
    static constexpr int kOutputBits = 20;  ///< Fractional bits of an 8-bit level.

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

/// `Sample` is the type of one stored value. Chroma is interpolated linearly from where the coding sites it.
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
        // The place in the chroma planes, in quarters of a sample.
        const int x = coding_.chroma_shift_x ? 2 * at.x - coding_.centred_chroma : 4 * at.x;
        const int y = coding_.chroma_shift_y ? 2 * at.y - 1 : 4 * at.y;
        const int cb = chroma(cb_, x, y) - matrix_.neutral;
        const int cr = chroma(cr_, x, y) - matrix_.neutral;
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

private:
    using Plane = ImageView<const std::uint8_t>;

    /// A raw file may hold anything in the unused bits of its words, which would overflow the matrix.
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

/// Calls `use` with the reader that fits the raster. Without a tone map, HDR values are taken as they are coded.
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
