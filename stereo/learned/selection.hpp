// DepthNet's pixel stages that describe candidate disparities to the layers, and select among them by the layers'
// logits: first for each cell in rounds of PatchMatch, and then once for each pixel. stereo/learned/evidence.hpp gives
// the layout of the tensors.
#pragma once

#include "stereo/learned/evidence.hpp"

namespace midview::learned {

/// The input of `body` holds the context, the hidden state, and from this channel on what DescribeCandidates writes.
inline constexpr int kFirstCandidateChannel = 2 * kFeatureChannels;
inline constexpr int kBodyInputs = 128;
inline constexpr int kEdgeInputs = 64;

/// Returns the softmax-weighted mean of the candidates within `tolerance` of the one with the highest logit, so that
/// no result lies between two surfaces. The logits are three times the `scores`.
template <int kCount>
MIDVIEW_HD float soft_argmax(const float (&candidates)[kCount], const float (&scores)[kCount], float tolerance) {
    float winner = candidates[0], highest = scores[0];
    MIDVIEW_UNROLL
    for (int i = 1; i < kCount; ++i) {
        if (scores[i] > highest) {
            winner = candidates[i];
            highest = scores[i];
        }
    }
    float total = 0, offset = 0;
    MIDVIEW_UNROLL
    for (int i = 0; i < kCount; ++i) {
        const float weight = std::abs(candidates[i] - winner) <= tolerance ? std::exp(3 * (scores[i] - highest)) : 0;
        total += weight;
        offset += weight * (candidates[i] - winner);
    }
    return winner + offset / total;
}

/// Returns the disparity of the cell at entry `index` of PROPAGATION in training/depth_net.py: the cell itself, the
/// ring of eight around it, that ring four times as wide, and the four cells that are 14 away.
MIDVIEW_HD float propagated(const TensorView<const float>& disparity, int eye, int x, int y, int index) {
    if (index == 0) return disparity(eye, x, y);
    if (index > 16) {
        const int step = index % 2 == 1 ? -14 : 14;
        return index <= 18 ? disparity.clamped(eye, x + step, y) : disparity.clamped(eye, x, y + step);
    }
    const int in_ring = (index - 1) % 8, in_square = in_ring < 4 ? in_ring : in_ring + 1, radius = index <= 8 ? 1 : 4;
    return disparity.clamped(eye, x + radius * (in_square % 3 - 1), y + radius * (in_square / 3 - 1));
}

MIDVIEW_HD int round_half_up(float value) {
    return int(std::floor(value + 0.5f));
}

/// Splats the other eye's cells into this eye's z-buffer. It holds fixed-point disparities plus a bias, so that cleared
/// memory is below them all.
struct SplatOtherEye {
    static constexpr float kScale = 1 << 16;
    static constexpr int kBias = 1 << 30;

    TensorView<const float> disparity;
    TensorView<int> z_buffer;

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        const float other = disparity(1 - eye, disparity.width - 1 - x, y);
        MIDVIEW_UNROLL
        for (int tap = 0; tap < 2; ++tap) {
            const int to = round_half_up(float(x) + other / kCell + (tap == 0 ? -0.25f : 0.25f));
            if (z_buffer.contains(to, y)) atomic_max(z_buffer(eye, to, y), int(other * kScale) + kBias);
        }
    }
};

/// The disparities among which a cell chooses in one round.
struct CellCandidates {
    static constexpr int kPropagated = 21;
    static constexpr int kCount = kPropagated + 3;

    TensorView<const float> disparity;
    TensorView<const CellEvidence> cells;
    TensorView<const int> z_buffer;

    MIDVIEW_HD float operator()(int eye, int x, int y, int index) const {
        if (index < kPropagated) return propagated(disparity, eye, x, y, index);
        if (index == kPropagated) return cells(eye, x, y).least;
        if (index == kPropagated + 1) return cells(eye, x, y).greatest;
        const int splat = z_buffer(eye, x, y);
        return splat == 0 ? disparity(eye, x, y) : float(splat - SplatOtherEye::kBias) / SplatOtherEye::kScale;
    }
};

/// Writes a round's input to `body`. A thread takes one cell, and computes only the correlations that it looks up.
struct DescribeCandidates {
    static constexpr int kGroup = nn::HalfVector::kSize;

    CellCandidates candidates;
    TensorView<const FeaturePart> features;
    TensorView<Half> planes;

    /// Returns the dot product of a feature with the other eye's at column x.
    MIDVIEW_HD float dot(const FeaturePart (&own)[kFeatureParts], int eye, int x, int y) const {
        int sum = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < kFeatureParts; ++n) {
            const FeaturePart other = features((1 - eye) * kFeatureParts + n, mirror_column(eye, x, features.width), y);
            MIDVIEW_UNROLL
            for (int i = 0; i < FeaturePart::kSize; ++i) sum += own[n].values[i] * other.values[i];
        }
        return float(sum) / (FeaturePart::kOne * FeaturePart::kOne);
    }

    /// Interpolates the correlation at a disparity. It is 0 where the match leaves the picture.
    MIDVIEW_HD float correlation(const FeaturePart (&own)[kFeatureParts], int eye, int x, int y, float d) const {
        const int last = features.width - 1;
        const float match = float(x) - d / kCell;
        const int low = clamp_index(int(match), features.width);
        const float first = dot(own, eye, low, y), second = dot(own, eye, std::min(low + 1, last), y);
        return match >= 0 && match <= float(last) ? first + (match - float(low)) * (second - first) : 0;
    }

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        constexpr int kCount = CellCandidates::kCount;
        const float probes[kGroup] = {-12, -8, -4, -2, 2, 4, 8, 12};
        const int last = planes.width - 1;
        const float d = candidates.disparity(eye, x, y);
        Half* const channels = planes.pixel(eye, x, y) + kFirstCandidateChannel;
        FeaturePart own[kFeatureParts];
        MIDVIEW_UNROLL
        for (int n = 0; n < kFeatureParts; ++n) {
            own[n] = features(eye * kFeatureParts + n, mirror_column(eye, x, features.width), y);
        }

        for (int first = 0; first <= kCount; first += kGroup) {  // The last group is the probes.
            float differences[kGroup], correlations[kGroup];
            MIDVIEW_UNROLL
            for (int i = 0; i < kGroup; ++i) {
                const float candidate = first < kCount ? candidates(eye, x, y, first + i) : d + probes[i];
                differences[i] = squash(candidate - d);
                correlations[i] = 2 * correlation(own, eye, x, y, candidate);
            }
            if (first < kCount) nn::store_channels(differences, channels + first);
            nn::store_channels(correlations, channels + kCount + first);
        }

        const CellEvidence cell = candidates.cells(eye, x, y);
        const float match = float(x) - d / kCell;
        const float rest[kGroup] = {float(candidates.z_buffer(eye, x, y) != 0),
                                    cell.consistent_share,
                                    float(match >= 0 && match <= float(last)),
                                    squash(candidates.disparity.clamped(1 - eye, last - round_half_up(match), y) - d),
                                    squash(cell.centre - d),
                                    squash(cell.mean - d),
                                    squash(cell.raw_centre - d),
                                    1};
        nn::store_channels(rest, channels + 2 * kCount + kGroup);
    }
};

/// Turns the output of `head` into each cell's next disparity and hidden state.
struct SelectForCells {
    CellCandidates candidates;
    TensorView<const Half> head;
    TensorView<float> next;
    TensorView<Half> hidden;

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        const Half* const channels = head.pixel(eye, x, y);
        float values[CellCandidates::kCount], scores[CellCandidates::kCount];
        nn::load_channels(channels, scores);
        MIDVIEW_UNROLL
        for (int i = 0; i < CellCandidates::kCount; ++i) values[i] = candidates(eye, x, y, i);
        const float correction = std::min(std::max(nn::to_float(channels[kFeatureChannels - 1]), -4.0f), 4.0f);
        next(eye, x, y) = soft_argmax(values, scores, 6) + std::sinh(correction);

        float state[kFeatureChannels];
        nn::load_channels(channels + kFeatureChannels, state);
        MIDVIEW_UNROLL
        for (float& value : state) value = 1 - 2 / (std::exp(2 * value) + 1);  // This tanh is the faster on a CPU.
        nn::store_channels(state, hidden.pixel(eye, x, y));
    }
};

/// A pixel chooses among its own cell, the eight around that, and its raw and filled disparities.
inline constexpr int kNearCells = 9;

/// Writes the input of `edges`. A thread takes 2x2 pixels, which are one pixel of that input.
struct DescribePixels {
    static constexpr int kPlanes = 12;

    MirroredPair<Rgba> colour;
    TensorView<const PixelEvidence> pixels;
    TensorView<const float> disparity;
    TensorView<const Half> lifted;
    TensorView<Half> planes;

    /// The mean over the colour channels, which run from 0 to 1, of a difference and of its magnitude.
    struct Residual {
        float mean;
        float magnitude;
    };

    /// Compares a pixel with the other eye, interpolated at the disparity `d`.
    MIDVIEW_HD Residual compare(Rgba own, int eye, int x, int y, float d) const {
        const float match = float(x) - d, low = std::floor(match), share = match - low;
        const Rgba first = colour.other(eye, int(low), y), second = colour.other(eye, int(low) + 1, y);
        const float r = float(own.r - first.r) - share * float(second.r - first.r);
        const float g = float(own.g - first.g) - share * float(second.g - first.g);
        const float b = float(own.b - first.b) - share * float(second.b - first.b);
        return {(r + g + b) * (1.0f / (3 * 255)), (std::abs(r) + std::abs(g) + std::abs(b)) * (1.0f / (3 * 255))};
    }

    MIDVIEW_HD void operator()(int eye, int block_x, int block_y) const {
        const int cell_x = block_x / 2, cell_y = block_y / 2;
        const float d = disparity(eye, cell_x, cell_y);
        float least = d, greatest = d;
        MIDVIEW_UNROLL
        for (int i = 1; i < kNearCells; ++i) {
            const float near = propagated(disparity, eye, cell_x, cell_y, i);
            least = std::min(least, near);
            greatest = std::max(greatest, near);
        }
        const float to_least = squash(least - d), to_greatest = squash(greatest - d);

        float channels[kEdgeInputs];
        MIDVIEW_UNROLL
        for (int i = 0; i < 4; ++i) {
            const int x = 2 * block_x + i % 2, y = 2 * block_y + i / 2;
            const Rgba own = colour.own(eye, x, y);
            const PixelEvidence pixel = pixels(eye, x, y);
            const Residual at_cell = compare(own, eye, x, y, d);
            const int gradient = channel_sum(colour.own(eye, x + 1, y)) - channel_sum(colour.own(eye, x - 1, y));
            const float values[kPlanes] = {centred(own.r),
                                           centred(own.g),
                                           centred(own.b),
                                           squash(2000.0f / (3 * 255) * at_cell.mean * float(gradient)),
                                           float(pixel.consistent),
                                           to_least,
                                           to_greatest,
                                           squash(in_pixels(pixel.raw) - d),
                                           squash(40 * at_cell.magnitude),
                                           squash(40 * compare(own, eye, x, y, least).magnitude),
                                           squash(40 * compare(own, eye, x, y, greatest).magnitude),
                                           squash(40 * compare(own, eye, x, y, in_pixels(pixel.raw)).magnitude)};
            MIDVIEW_UNROLL
            for (int plane = 0; plane < kPlanes; ++plane) channels[4 * plane + i] = values[plane];
        }
        const Half* const shuffled = lifted.pixel(eye, cell_x, cell_y) + block_y % 2 * 2 + block_x % 2;
        MIDVIEW_UNROLL
        for (int c = 4 * kPlanes; c < kEdgeInputs; ++c) channels[c] = nn::to_float(shuffled[4 * (c - 4 * kPlanes)]);
        nn::store_channels(channels, planes.pixel(eye, block_x, block_y));
    }
};

/// Turns the output of `edges_head` into the maps, unmirrored and cropped. A thread takes 2x2 pixels.
struct SelectForPixels {
    static constexpr int kCount = kNearCells + 2;

    TensorView<const PixelEvidence> pixels;
    TensorView<const float> disparity;
    TensorView<const Half> head;
    DisparityRange range;
    ImageView<Disparity> maps[kEyes];
    ImageView<Confidence> confidences[kEyes];

    MIDVIEW_HD void operator()(int eye, int block_x, int block_y) const {
        float channels[4 * (kCount + 1)], candidates[kCount], scores[kCount] = {};
        nn::load_channels(head.pixel(eye, block_x, block_y), channels);
        MIDVIEW_UNROLL
        for (int n = 0; n < kNearCells; ++n) candidates[n] = propagated(disparity, eye, block_x / 2, block_y / 2, n);
        MIDVIEW_UNROLL
        for (int i = 0; i < 4; ++i) {
            const int x = 2 * block_x + i % 2, y = 2 * block_y + i / 2, to_x = mirror_column(eye, x, pixels.width);
            if (!maps[eye].contains(to_x, y)) continue;
            const PixelEvidence pixel = pixels(eye, x, y);
            candidates[kNearCells] = in_pixels(pixel.raw);
            candidates[kNearCells + 1] = in_pixels(pixel.filled);
            MIDVIEW_UNROLL
            for (int n = 1; n < kCount; ++n) scores[n] = channels[4 * n + i];
            const float d = soft_argmax(candidates, scores, 3) + channels[4 * kCount + i];
            const float in_range = std::min(std::max(d, float(range.min)), float(range.max));
            maps[eye](to_x, y) = Disparity(round_half_up(in_range * kSubpixels));
            confidences[eye](to_x, y) = Confidence(round_half_up(255 / (1 + std::exp(-3 * channels[i]))));
        }
    }
};

}  // namespace midview::learned
