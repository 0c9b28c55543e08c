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
    float weights[kCount], total = 0, offset = 0;
    MIDVIEW_UNROLL
    for (int i = 0; i < kCount; ++i) weights[i] = nn::exp(3 * (scores[i] - highest));
    MIDVIEW_UNROLL
    for (int i = 0; i < kCount; ++i) {
        const float weight = std::abs(candidates[i] - winner) <= tolerance ? weights[i] : 0;
        total += weight;
        offset = nn::multiply_add(weight, candidates[i] - winner, offset);
    }
    return winner + nn::divide(offset, total);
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

/// The correlations of one cell with the other eye's cells in its row. The dot products within 12 pixels of the cell's
/// disparity serve the probes and most candidates, so they are computed once, as a window.
class CorrelationRow {
public:
    static constexpr int kWindowSize = 8;
    /// It lies outside the class, because an array with a run-time index takes its whole object out of the registers.
    using Window = float[kWindowSize];

    MIDVIEW_HD CorrelationRow(const TensorView<const FeaturePart>& features, int eye, int x, int y, float d)
        : features_(features), eye_(eye), x_(x), y_(y), window_start_(int(std::floor(match(d))) - kWindowSize / 2 + 1) {
        MIDVIEW_UNROLL
        for (int n = 0; n < kFeatureParts; ++n) own_[n] = part(eye, x, n);
    }

    /// Returns the other eye's column at a disparity.
    MIDVIEW_HD float match(float d) const { return nn::multiply_add(d, -1.0f / kCell, float(x_)); }
    MIDVIEW_HD bool is_in_picture(float d) const { return match(d) >= 0 && match(d) <= float(features_.width - 1); }
    MIDVIEW_HD bool is_in_window(float d) const { return place(d) >= 0 && place(d) <= kWindowSize - 1; }

    MIDVIEW_HD void fill(Window& window) const {
#ifdef __CUDA_ARCH__
#pragma unroll 2  // With more loads in flight, only one block fits a multiprocessor's registers.
#endif
        for (int i = 0; i < kWindowSize; ++i) window[i] = dot(window_start_ + i);
    }

    /// Interpolates within the window, or returns 0 where the match leaves the picture.
    MIDVIEW_HD float look_up(const Window& window, float d) const {
        const int low = clamp_index(int(place(d)), kWindowSize - 1);
        const float value = nn::multiply_add(place(d) - float(low), window[low + 1] - window[low], window[low]);
        return is_in_picture(d) ? value : 0;
    }

    /// Interpolates at any disparity whose match is in the picture.
    MIDVIEW_HD float compute(float d) const {
        const int low = int(match(d));
        const float first = dot(low);
        return nn::multiply_add(match(d) - float(low), dot(low + 1) - first, first);
    }

private:
    MIDVIEW_HD float place(float d) const {
        return match(d) - float(window_start_);
    }

    MIDVIEW_HD FeaturePart part(int of_eye, int x, int n) const {
        return features_(of_eye * kFeatureParts + n, mirror_column(eye_, x, features_.width), y_);
    }

    MIDVIEW_HD float dot(int x) const {
        int sum = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < kFeatureParts; ++n) {
            const FeaturePart other = part(1 - eye_, clamp_index(x, features_.width), n);
            sum += dot_product(own_[n], other);
        }
        return float(sum) / (FeaturePart::kOne * FeaturePart::kOne);
    }

    TensorView<const FeaturePart> features_;
    int eye_, x_, y_;
    int window_start_;
    FeaturePart own_[kFeatureParts];
};

/// Writes a round's input to `body`. A thread takes one cell.
struct DescribeCandidates {
    static constexpr int kCount = CellCandidates::kCount;
    static constexpr int kProbes = 8;

    CellCandidates candidates;
    TensorView<const FeaturePart> features;
    TensorView<Half> planes;

    MIDVIEW_HD void operator()(int eye, int x, int y) const {
        const float d = candidates.disparity(eye, x, y);
        const CorrelationRow row(features, eye, x, y, d);
        CorrelationRow::Window window;
        row.fill(window);
        Half* const channels = planes.pixel(eye, x, y) + kFirstCandidateChannel;

        const float probes[kProbes] = {-12, -8, -4, -2, 2, 4, 8, 12};
        float values[kBodyInputs - kFirstCandidateChannel];
        float *const differences = values, *const correlations = values + kCount;
        std::uint32_t distant = 0;
        MIDVIEW_UNROLL
        for (int i = 0; i < kCount; ++i) {
            const float candidate = candidates(eye, x, y, i);
            differences[i] = candidate - d;
            correlations[i] = row.is_in_window(candidate) ? 2 * row.look_up(window, candidate) : 0;
            distant |= std::uint32_t(!row.is_in_window(candidate) && row.is_in_picture(candidate)) << i;
        }
        MIDVIEW_UNROLL
        for (int i = 0; i < kCount; ++i) differences[i] = squash(differences[i]);
        MIDVIEW_UNROLL
        for (int i = 0; i < kProbes; ++i) correlations[kCount + i] = 2 * row.look_up(window, d + probes[i]);

        const CellEvidence cell = candidates.cells(eye, x, y);
        const float theirs = candidates.disparity.clamped(1 - eye, planes.width - 1 - round_half_up(row.match(d)), y);
        const float rest[] = {float(candidates.z_buffer(eye, x, y) != 0),
                              cell.consistent_share,
                              float(row.is_in_picture(d)),
                              squash(theirs - d),
                              squash(cell.centre - d),
                              squash(cell.mean - d),
                              squash(cell.raw_centre - d),
                              1};
        MIDVIEW_UNROLL
        for (int i = 0; i < int(std::size(rest)); ++i) correlations[kCount + kProbes + i] = rest[i];
        nn::store_channels(values, channels);

        // The candidates outside the window come last, so that a warp's lanes work through theirs at the same time.
        for (; distant != 0; distant &= distant - 1) {
            const int i = lowest_bit(distant);
            channels[kCount + i] = nn::to_half(2 * row.compute(candidates(eye, x, y, i)));
        }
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
        next(eye, x, y) = soft_argmax(values, scores, 6) + (nn::exp(correction) - nn::exp(-correction)) / 2;

        float state[kFeatureChannels];
        nn::load_channels(channels + kFeatureChannels, state);
        MIDVIEW_UNROLL
        for (float& value : state) value = nn::tanh(value);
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
    TensorView<const std::uint32_t> masks;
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
                                           2000.0f / (3 * 255) * at_cell.mean * float(gradient),
                                           float(consistency_from(masks, eye, x, y) & 1),
                                           least - d,
                                           greatest - d,
                                           in_pixels(pixel.raw) - d,
                                           40 * at_cell.magnitude,
                                           40 * compare(own, eye, x, y, least).magnitude,
                                           40 * compare(own, eye, x, y, greatest).magnitude,
                                           40 * compare(own, eye, x, y, in_pixels(pixel.raw)).magnitude};
            MIDVIEW_UNROLL
            for (int plane = 0; plane < kPlanes; ++plane) channels[4 * plane + i] = values[plane];
        }
        // Plane 3 and the planes from 5 on are squashed, in loops of their own that a CPU vectorises.
        MIDVIEW_UNROLL
        for (int c = 4 * 3; c < 4 * 4; ++c) channels[c] = squash(channels[c]);
        MIDVIEW_UNROLL
        for (int c = 4 * 5; c < 4 * kPlanes; ++c) channels[c] = squash(channels[c]);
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
            confidences[eye](to_x, y) = Confidence(round_half_up(255 * nn::sigmoid(3 * channels[i])));
        }
    }
};

}  // namespace midview::learned
