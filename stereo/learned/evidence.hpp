// DepthNet's first pixel stages, which derive from the pair and the raw maps what all later ones read.
//
// Every tensor is a batch of the left eye and the mirrored right eye, so that both eyes find their match at
// x - disparity. Pictures are padded to whole cells before they are mirrored. A stage runs over the rows of both eyes.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/nn/tensor.hpp"
#include "core/stereo.hpp"

namespace midview::learned {

using nn::Half;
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

/// Returns asinh(value) / 2, which makes a difference of any size a small input.
MIDVIEW_HD float squash(float value) {
    return std::copysign(0.5f * std::log(std::abs(value) + std::sqrt(value * value + 1)), value);
}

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

/// Takes the median of three along rows, and then along columns.
struct SeparableMedian {
    MirroredPair<Disparity> raw;
    TensorView<Disparity> median;

    MIDVIEW_HD static int of_three(int a, int b, int c) {
        return std::max(std::min(a, b), std::min(std::max(a, b), c));
    }
    MIDVIEW_HD int along_row(int eye, int x, int y) const {
        return of_three(raw.own(eye, x - 1, y), raw.own(eye, x, y), raw.own(eye, x + 1, y));
    }
    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        median(eye, x, y) =
            Disparity(of_three(along_row(eye, x, y - 1), along_row(eye, x, y), along_row(eye, x, y + 1)));
    }
};

inline constexpr int kMaskBits = 32;

/// The left-right consistency check. A thread packs 32 pixels' results into a mask, so that the search for the nearest
/// consistent pixel crosses a wide occlusion in a few steps.
struct MarkConsistent {
    static constexpr int kTolerance = 3 * kSubpixels / 2;

    TensorView<const Disparity> median;
    TensorView<std::uint32_t> masks;

    MIDVIEW_HD void operator()(int eye, int word, int y) const {
        const int last = median.width - 1;
        std::uint32_t mask = 0;
        MIDVIEW_UNROLL
        for (int bit = 0; bit < kMaskBits; ++bit) {
            const int x = word * kMaskBits + bit;
            const int own = median.clamped(eye, x, y);
            const int match = x * kSubpixels - own;
            const int other = median.clamped(1 - eye, last - whole_pixels(match), y);
            const bool inside = x <= last && match >= 0 && match <= last * kSubpixels;
            mask |= std::uint32_t(inside && own != kUnknownDisparity && std::abs(own - other) <= kTolerance) << bit;
        }
        masks(eye, word, y) = mask;
    }
};

struct alignas(8) PixelEvidence {
    Disparity raw;     ///< The raw map after the median, or `filled` where that is unknown.
    Disparity filled;  ///< `raw` if it is consistent, and otherwise the background's disparity.
    int consistent;
};

/// Gives each inconsistent pixel the farther of the two nearest consistent ones in its row.
struct FillFromBackground {
    TensorView<const Disparity> median;
    TensorView<const std::uint32_t> masks;
    TensorView<PixelEvidence> pixels;

    MIDVIEW_HD static int highest_bit(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
        return kMaskBits - 1 - __clz(int(mask));
#else
        return kMaskBits - 1 - __builtin_clz(mask);
#endif
    }

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        int left = x / kMaskBits, right = left;
        std::uint32_t before = masks(eye, left, y) & ~0u >> (kMaskBits - 1 - x % kMaskBits);
        std::uint32_t after = masks(eye, right, y) & ~0u << x % kMaskBits;
        const bool consistent = (before & after) != 0;
        while (before == 0 && left > 0) before = masks(eye, --left, y);
        while (after == 0 && right + 1 < masks.width) after = masks(eye, ++right, y);

        const Disparity raw = median(eye, x, y);
        Disparity filled = before != 0 || after != 0 ? INT16_MAX : raw == kUnknownDisparity ? 0 : raw;
        if (before != 0) filled = median(eye, left * kMaskBits + highest_bit(before), y);
        if (after != 0) filled = std::min(filled, median(eye, right * kMaskBits + highest_bit(after & (0 - after)), y));
        pixels(eye, x, y) = {raw == kUnknownDisparity ? filled : raw, filled, consistent};
    }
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

/// Summarises each cell, and gives it the first round's disparity and hidden state.
struct SummariseCells {
    TensorView<const PixelEvidence> pixels;
    TensorView<CellEvidence> cells;
    TensorView<float> disparity;
    TensorView<Half> hidden;

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        constexpr int kArea = kCell * kCell;
        const PixelEvidence centre = pixels(eye, x * kCell + kCell / 2, y * kCell + kCell / 2);
        int least = centre.filled, greatest = centre.filled, sum = 0, consistent = 0;
        MIDVIEW_UNROLL
        for (int i = 0; i < kArea; ++i) {
            const PixelEvidence pixel = pixels(eye, x * kCell + i % kCell, y * kCell + i / kCell);
            least = std::min<int>(least, pixel.filled);
            greatest = std::max<int>(greatest, pixel.filled);
            sum += pixel.filled;
            consistent += pixel.consistent;
        }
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
    TensorView<Half> for_features;  ///< Unshuffled by 2. It is never mirrored, so a surface looks alike in both eyes.
    TensorView<Half> for_context;   ///< Unshuffled by 4.

    MIDVIEW_HD void compute(int eye, int x, int y, float (&planes)[kPlanes][kCell][kCell]) const {
        constexpr int kReach = kCell + kMeanSide - 1, kTerms = kMeanSide * kMeanSide;
        int grey[kReach][kReach];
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
            planes[3][v][u] = squash(float(detail) * (100.0f / (kTerms * 3 * 255)));
        }
    }

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        float planes[kPlanes][kCell][kCell];
        compute(eye, x * kCell, y * kCell, planes);
        MIDVIEW_UNROLL
        for (int quarter = 0; quarter < 4; ++quarter) {
            const int u = quarter % 2, v = quarter / 2;
            float channels[kPlanes * 4];
            MIDVIEW_UNROLL
            for (int c = 0; c < kPlanes * 4; ++c) channels[c] = planes[c / 4][2 * v + c / 2 % 2][2 * u + c % 2];
            nn::store_channels(channels, for_features.pixel(eye, 2 * x + u, 2 * y + v));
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
