// DepthNet's first pixel stages, which derive from the pair and the raw maps what all later ones read.
//
// Every tensor is a batch of the left eye and the mirrored right eye, so that both eyes find their match at
// x - disparity. Pictures are padded to whole cells before they are mirrored. A stage runs over the rows of both eyes.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/integers.hpp"
#include "core/nn/activations.hpp"
#include "core/nn/tensor.hpp"
#include "core/stereo.hpp"

namespace midview::learned {

using nn::Half;
using nn::squash;
using nn::TensorView;

inline constexpr int kEyes = 2;
inline constexpr int kCell = 4;  ///< A cell is a square of this many pixels a side.
inline constexpr int kFeatureChannels = 32;

/// Runs a stage with `operator()(eye, x, y)` as a pixel stage whose rows are those of one eye and then the other.
template <class Stage>
struct BothEyes {
    Stage stage;
    int height;

    MIDVIEW_HD void operator()(int x, int row) const {
        const int eye = row >= height;
        stage(eye, x, row - eye * height);
    }
};

/// Converts a column between an eye's picture and its tensors, in either direction.
MIDVIEW_HD int mirror_column(int eye, int x, int width) {
    return eye == 0 ? x : width - 1 - x;
}

/// Reads the pair's images as if they were padded to `width` and mirrored. Reads outside repeat the border.
template <class T>
struct MirroredPair {
    EyePair<T> pair;
    int width;

    MIDVIEW_HD T unmirrored(int eye, int x, int y) const { return (eye == 0 ? pair.left : pair.right).clamped(x, y); }
    MIDVIEW_HD T own(int eye, int x, int y) const { return unmirrored(eye, mirror_column(eye, x, width), y); }
    /// Reads the other eye, facing the same way as `eye`.
    MIDVIEW_HD T other(int eye, int x, int y) const { return unmirrored(1 - eye, mirror_column(eye, x, width), y); }
};

/// Maps a colour's level to an input from -2 to 2.
MIDVIEW_HD float centred(int level) {
    return float(level) * (4.0f / 255) - 2;
}

MIDVIEW_HD int channel_sum(Rgba pixel) {
    return pixel.r + pixel.g + pixel.b;
}

MIDVIEW_HD float in_pixels(int disparity) {
    return float(disparity) / kSubpixels;
}

/// Takes the median of three along rows, and then along columns. A thread takes one column of a cell.
struct SeparableMedian {
    MirroredPair<Disparity> raw;
    TensorView<Disparity> median;

    MIDVIEW_HD static int of_three(int a, int b, int c) {
        return std::max(std::min(a, b), std::min(std::max(a, b), c));
    }
    MIDVIEW_HD int along_row(int eye, int x, int y) const {
        return of_three(raw.own(eye, x - 1, y), raw.own(eye, x, y), raw.own(eye, x + 1, y));
    }
    MIDVIEW_HD void operator()(int eye, int x, int cell_y) const {
        int rows[kCell + 2];
        MIDVIEW_UNROLL
        for (int v = 0; v < kCell + 2; ++v) rows[v] = along_row(eye, x, cell_y * kCell + v - 1);
        MIDVIEW_UNROLL
        for (int v = 0; v < kCell; ++v) {
            median(eye, x, cell_y * kCell + v) = Disparity(of_three(rows[v], rows[v + 1], rows[v + 2]));
        }
    }
};

inline constexpr int kMaskBits = 32;

/// The left-right consistency check. Each pixel's result is a bit of a mask, so that the search for the nearest
/// consistent pixel crosses a wide occlusion in a few steps. A thread writes one byte of a little-endian mask.
struct MarkConsistent {
    static constexpr int kTolerance = 3 * kSubpixels / 2;
    static constexpr int kPixels = 8;

    TensorView<const Disparity> median;
    TensorView<std::uint32_t> masks;

    MIDVIEW_HD void operator()(int eye, int byte, int y) const {
        const int last = median.width - 1;
        const Disparity *own_row = median.pixel(eye, 0, y), *other_row = median.pixel(1 - eye, 0, y);
        unsigned mask = 0;
        MIDVIEW_UNROLL
        for (int bit = 0; bit < kPixels; ++bit) {
            const int x = byte * kPixels + bit;
            const int own = own_row[std::min(x, last)];
            const int match = x * kSubpixels - own;
            const int other = other_row[clamp_index(last - whole_pixels(match), median.width)];
            const bool inside = x <= last && match >= 0 && match <= last * kSubpixels;
            mask |= unsigned(inside && own != kUnknownDisparity && std::abs(own - other) <= kTolerance) << bit;
        }
        reinterpret_cast<std::uint8_t*>(masks.pixel(eye, 0, y))[byte] = std::uint8_t(mask);
    }
};

struct alignas(4) PixelEvidence {
    Disparity raw;     ///< The raw map after the median, or `filled` where that is unknown.
    Disparity filled;  ///< `raw` if it is consistent, and otherwise the background's disparity.
};

/// What a cell knows of its pixels. Disparities are in pixels.
struct alignas(8) CellEvidence {
    float least;  ///< The least, the greatest, the central and the mean value of `filled`.
    float greatest;
    float centre;
    float mean;
    float raw_centre;
    float consistent_share;
};

/// Returns the masks' bits from that of x on, which include the rest of its cell's row.
MIDVIEW_HD unsigned consistency_from(const TensorView<const std::uint32_t>& masks, int eye, int x, int y) {
    return masks(eye, x / kMaskBits, y) >> x % kMaskBits;
}

/// Gives each inconsistent pixel the farther of the two nearest consistent ones in its row. A thread takes a cell,
/// and also writes that cell's summary and its disparity and hidden state for the first round.
struct FillCells {
    static constexpr int kNone = 1 << 16;  ///< It is greater than every disparity.

    struct alignas(kCell * sizeof(PixelEvidence)) Row {
        PixelEvidence pixels[kCell];
    };

    TensorView<const Disparity> median;
    TensorView<const std::uint32_t> masks;
    TensorView<PixelEvidence> pixels;
    TensorView<CellEvidence> cells;
    TensorView<float> disparity;
    TensorView<Half> hidden;

    /// These return the disparity of the nearest consistent pixel from x on in one direction, or kNone.
    MIDVIEW_HD int find_leftwards(int eye, int x, int y) const {
        int word = x / kMaskBits;
        std::uint32_t mask = masks(eye, word, y) & ~0u >> (kMaskBits - 1 - x % kMaskBits);
        while (mask == 0 && word > 0) mask = masks(eye, --word, y);
        return mask != 0 ? median(eye, word * kMaskBits + highest_bit(mask), y) : kNone;
    }
    MIDVIEW_HD int find_rightwards(int eye, int x, int y) const {
        int word = x / kMaskBits;
        std::uint32_t mask = masks(eye, word, y) & ~0u << x % kMaskBits;
        while (mask == 0 && word + 1 < masks.width) mask = masks(eye, ++word, y);
        return mask != 0 ? median(eye, word * kMaskBits + lowest_bit(mask), y) : kNone;
    }

    MIDVIEW_HD Row fill_row(int eye, int x, int y, unsigned consistent) const {
        int raw[kCell], on_left[kCell];
        int nearest = find_leftwards(eye, x, y);
        MIDVIEW_UNROLL
        for (int u = 0; u < kCell; ++u) {
            raw[u] = median(eye, x + u, y);
            on_left[u] = nearest = (consistent >> u & 1) != 0 ? raw[u] : nearest;
        }
        Row row;
        nearest = find_rightwards(eye, x + kCell - 1, y);
        MIDVIEW_UNROLL
        for (int u = kCell - 1; u >= 0; --u) {
            if ((consistent >> u & 1) != 0) nearest = raw[u];
            const bool known = raw[u] != kUnknownDisparity;
            const int farther = std::min(on_left[u], nearest);
            const int filled = farther != kNone ? farther : known ? raw[u] : 0;
            row.pixels[u] = {Disparity(known ? raw[u] : filled), Disparity(filled)};
        }
        return row;
    }

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        constexpr int kArea = kCell * kCell;
        Row rows[kCell];
        int least = kNone, greatest = -kNone, sum = 0, consistent = 0;
        MIDVIEW_UNROLL
        for (int v = 0; v < kCell; ++v) {
            const unsigned bits = consistency_from(masks, eye, x * kCell, y * kCell + v);
            rows[v] = fill_row(eye, x * kCell, y * kCell + v, bits);
            MIDVIEW_UNROLL
            for (int u = 0; u < kCell; ++u) {
                least = std::min<int>(least, rows[v].pixels[u].filled);
                greatest = std::max<int>(greatest, rows[v].pixels[u].filled);
                sum += rows[v].pixels[u].filled;
                consistent += int(bits >> u & 1);
            }
        }
        MIDVIEW_UNROLL
        for (int v = 0; v < kCell; ++v) *reinterpret_cast<Row*>(pixels.pixel(eye, x * kCell, y * kCell + v)) = rows[v];
        const PixelEvidence centre = rows[kCell / 2].pixels[kCell / 2];
        cells(eye, x, y) = {in_pixels(least),       in_pixels(greatest),   in_pixels(centre.filled),
                            in_pixels(sum) / kArea, in_pixels(centre.raw), float(consistent) / kArea};
        disparity(eye, x, y) = in_pixels(centre.filled);
        const float zeros[kFeatureChannels] = {};
        nn::store_channels(zeros, hidden.pixel(eye, x, y));
    }
};

/// Writes the four planes of colour and fine detail, as the inputs of `features` and of `context`. A thread takes a
/// cell of the unmirrored picture, whose pixels' 5x5 means share most of their reads.
struct WritePicturePlanes {
    static constexpr int kPlanes = 4;
    static constexpr int kMeanSide = 5;

    MirroredPair<Rgba> colour;
    /// Unshuffled by 2, with no gap between pixels. It is never mirrored, so a surface looks alike in both eyes.
    TensorView<Half> for_features;
    TensorView<Half> for_context;  ///< Unshuffled by 4.

    MIDVIEW_HD void compute(int eye, int x, int y, float (&planes)[kPlanes][kCell][kCell]) const {
        constexpr int kReach = kCell + kMeanSide - 1, kTerms = kMeanSide * kMeanSide;
        int grey[kReach][kReach];
        float details[kCell * kCell];
        MIDVIEW_UNROLL
        for (int i = 0; i < kReach * kReach; ++i) {
            const int u = i % kReach, v = i / kReach;
            grey[v][u] = channel_sum(colour.unmirrored(eye, x + u - kMeanSide / 2, y + v - kMeanSide / 2));
        }
        MIDVIEW_UNROLL
        for (int i = 0; i < kCell * kCell; ++i) {
            const int u = i % kCell, v = i / kCell;
            const Rgba pixel = colour.unmirrored(eye, x + u, y + v);
            int detail = kTerms * channel_sum(pixel);
            MIDVIEW_UNROLL
            for (int term = 0; term < kTerms; ++term) detail -= grey[v + term / kMeanSide][u + term % kMeanSide];
            planes[0][v][u] = centred(pixel.r);
            planes[1][v][u] = centred(pixel.g);
            planes[2][v][u] = centred(pixel.b);
            details[i] = float(detail) * (100.0f / (kTerms * 3 * 255));
        }
        MIDVIEW_UNROLL
        for (int i = 0; i < kCell * kCell; ++i) planes[3][i / kCell][i % kCell] = squash(details[i]);
    }

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        float planes[kPlanes][kCell][kCell];
        compute(eye, x * kCell, y * kCell, planes);
        MIDVIEW_UNROLL
        for (int v = 0; v < 2; ++v) {
            float two_pixels[2 * kPlanes * 4];
            MIDVIEW_UNROLL
            for (int i = 0; i < 2 * kPlanes * 4; ++i) {
                const int u = i / (kPlanes * 4), c = i % (kPlanes * 4);
                two_pixels[i] = planes[c / 4][2 * v + c / 2 % 2][2 * u + c % 2];
            }
            nn::store_channels(two_pixels, for_features.pixel(eye, 2 * x, 2 * y + v));
        }
        float channels[kPlanes * kCell * kCell];
        MIDVIEW_UNROLL
        for (int c = 0; c < kPlanes * kCell * kCell; ++c) {
            const float(&row)[kCell] = planes[c / kCell / kCell][c / kCell % kCell];
            const float forwards = row[c % kCell], backwards = row[kCell - 1 - c % kCell];
            channels[c] = eye == 0 ? forwards : backwards;
        }
        nn::store_channels(channels, for_context.pixel(eye, mirror_column(eye, x, for_context.width), y));
    }
};

/// Eight channels of a feature of unit length, in fixed point, in which dot products are cheap on both back ends.
struct alignas(16) FeaturePart {
    static constexpr int kSize = 8;
    static constexpr int kOne = 1 << 14;
    std::int16_t values[kSize];
};

inline constexpr int kFeatureParts = kFeatureChannels / FeaturePart::kSize;

MIDVIEW_HD int dot_product(const FeaturePart& a, const FeaturePart& b) {
    int sum = 0;
#ifdef __CUDA_ARCH__
    // dp2a multiplies two 16-bit by two 8-bit numbers, so `a` is split into its low and its high bytes.
    int high = 0;
#pragma unroll
    for (int i = 0; i < FeaturePart::kSize / 2; ++i) {
        const int bytes = __byte_perm(reinterpret_cast<const int*>(a.values)[i], 0, 0x3120);
        const int pair = reinterpret_cast<const int*>(b.values)[i];
        asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(pair), "r"(bytes));
        high = __dp2a_hi(pair, bytes, high);
    }
    sum += 256 * high;
#else
    for (int i = 0; i < FeaturePart::kSize; ++i) sum += a.values[i] * b.values[i];
#endif
    return sum;
}

/// Scales each cell's feature to unit length. Each part of each eye is a picture of its own in the unmirrored result,
/// so that neighbouring threads read neighbouring addresses when they correlate.
struct NormaliseFeatures {
    TensorView<const Half> features;
    TensorView<FeaturePart> parts;

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        float values[kFeatureChannels];
        nn::load_channels(features.pixel(eye, x, y), values);
        float squares = 0;
        MIDVIEW_UNROLL
        for (const float value : values) squares += value * value;
        const float scale = FeaturePart::kOne / std::max(std::sqrt(squares), 1e-12f);
        MIDVIEW_UNROLL
        for (int n = 0; n < kFeatureParts; ++n) {
            FeaturePart part;
            MIDVIEW_UNROLL
            for (int i = 0; i < FeaturePart::kSize; ++i) {
                part.values[i] = std::int16_t(std::rint(values[n * FeaturePart::kSize + i] * scale));
            }
            parts(eye * kFeatureParts + n, x, y) = part;
        }
    }
};

}  // namespace midview::learned
