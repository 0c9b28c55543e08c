// How alike the two eyes look about the places where they would show one point of a view.
#pragma once

#include "render/glsl.hpp"

namespace midview {

/// The neighbourhoods of those two places, to the nearest half pixel. Differences are summed over the channels.
class PatchPair {
public:
    MIDVIEW_HD PatchPair(const StereoPair& doubled, glsl::vec2 columns, int y)
        : doubled_(doubled), at_(glsl::floor(2.0f * columns + 0.5f)), y_(y) {}

    /// Eye 0 is the left.
    MIDVIEW_HD Rgba colour(int eye, int dx = 0, int dy = 0) const {
        return eye == 0 ? doubled_.left.clamped(at_.x + 2 * dx, y_ + dy)
                        : doubled_.right.clamped(at_.y + 2 * dx, y_ + dy);
    }

    /// Truncated, so that a pixel of another surface cannot outweigh the rest.
    MIDVIEW_HD int difference(int dx, int dy) const {
        return glsl::min(colour_distance(colour(0, dx, dy), colour(1, dx, dy)), 90);
    }

    /// The mean over the best half of 3x3 pixels: at a surface's edge, one half is still all its own.
    MIDVIEW_HD float best_half_difference() const {
        glsl::ivec4 halves(0);
        MIDVIEW_UNROLL
        for (int dy = -1; dy <= 1; ++dy) {
            MIDVIEW_UNROLL
            for (int dx = -1; dx <= 1; ++dx) {
                halves += glsl::ivec4(dx <= 0, dx >= 0, dy <= 0, dy >= 0) * difference(dx, dy);
            }
        }
        return float(glsl::min(glsl::min(halves.x, halves.y), glsl::min(halves.z, halves.w))) / 6;
    }

    /// The mean over 9x9 pixels, thinned out, of those that are like the middle one in the left eye; and in the right.
    MIDVIEW_HD glsl::vec2 like_coloured_difference() const {
        const auto likeness = [&](int eye, int dx, int dy) {
            return expf(float(colour_distance(colour(eye, dx, dy), colour(eye))) * (-1 / 30.0f));
        };
        glsl::vec2 sum(0), weight(0);
        for (int dy = -4; dy <= 4; dy += 2) {
            MIDVIEW_UNROLL
            for (int dx = -4; dx <= 4; dx += 2) {
                const glsl::vec2 like(likeness(0, dx, dy), likeness(1, dx, dy));
                sum += like * float(difference(dx, dy));
                weight += like;
            }
        }
        return sum / weight;
    }

    /// The sum over 5x5 pixels, thinned out: cheap enough to try at every disparity.
    MIDVIEW_HD int sparse_difference() const {
        int sum = 0;
        MIDVIEW_UNROLL
        for (int dy = -2; dy <= 2; dy += 2) {
            MIDVIEW_UNROLL
            for (int dx = -2; dx <= 2; dx += 2) sum += difference(dx, dy);
        }
        return sum;
    }

    /// How much the colour changes along the row, and so how much difference a small misplacement would cause.
    MIDVIEW_HD float contrast() const {
        return float(colour_distance(colour(0, -1), colour(0, 1)) + colour_distance(colour(1, -1), colour(1, 1))) / 2;
    }

private:
    const StereoPair& doubled_;
    glsl::ivec2 at_;
    int y_;
};

/// The disparity between `farthest` and `nearest`, or a little beyond, at which the eyes agree best on a pixel of the
/// view. Matching in the view itself finds thin things that the eyes' maps have smoothed away.
MIDVIEW_HD int best_match_in_view(const StereoPair& doubled, const glsl::View& view, glsl::ivec2 pixel, int farthest,
                                  int nearest) {
    constexpr int kMargin = 6;
    constexpr int kMostTrials = 160;
    const int first = glsl::max(whole_pixels(farthest) - kMargin, -kMaxDisparity);
    const int last = glsl::min(whole_pixels(nearest) + kMargin, kMaxDisparity);
    const int step = (last - first) / kMostTrials + 1;
    int best = first;
    int least = INT32_MAX;
    for (int disparity = first; disparity <= last; disparity += step) {
        const int cost =
            PatchPair(doubled, eye_columns(view, float(pixel.x), float(disparity)), pixel.y).sparse_difference();
        if (cost < least) {
            least = cost;
            best = disparity;
        }
    }
    return best * kSubpixels;
}

}  // namespace midview
