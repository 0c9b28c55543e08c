// Forward warping: splats each eye's disparity map into the new views through a z-buffer, and finds the disocclusions.
#pragma once

#include "render/glsl.hpp"

namespace midview {

/// Disparities that differ by no more than this lie on one surface.
inline constexpr int kSurfaceStep = 3 * kSubpixels / 2;

/// The disparity and confidence that an eye splats onto a pixel of a view. The disparity is in the high half, so an
/// atomic maximum is the z-test.
struct Splat {
    unsigned bits;

    MIDVIEW_HD static Splat of(int disparity, Confidence confidence) {
        return {unsigned(disparity - kUnknownDisparity) << 16 | confidence};
    }
    MIDVIEW_HD bool empty() const { return bits == 0; }
    /// Returns kUnknownDisparity for an empty splat.
    MIDVIEW_HD int disparity() const { return int(bits >> 16) + kUnknownDisparity; }
    MIDVIEW_HD int confidence() const { return int(bits & 255); }
};

struct alignas(8) SplatPair {
    Splat left;
    Splat right;

    MIDVIEW_HD Splat front() const { return left.bits > right.bits ? left : right; }
    /// Returns 1 for each eye that has splatted the front surface here, and 0 otherwise.
    MIDVIEW_HD glsl::vec2 visibility() const {
        const int threshold = glsl::max(front().disparity() - 2 * kSurfaceStep, kUnknownDisparity + 1);
        return {left.disparity() >= threshold, right.disparity() >= threshold};
    }
};

/// Returns whether a surface of this visibility is occluded in an eye that has weight at this position.
MIDVIEW_HD bool leaves_out_an_eye(glsl::vec2 visibility, float position) {
    return glsl::dot(1.0f - visibility, glsl::eye_nearness(position)) > 0;
}

/// Returns the size of the stack: an image that holds every view's window, one below the other.
inline Size stack_size(const glsl::Views& views) {
    return {views.window.x, views.window.y * views.count};
}

struct StackRow {
    int index;  ///< The view's number.
    int y;
};

MIDVIEW_HD StackRow row_in_stack(const glsl::Views& views, int row) {
    const int index = row / views.window.y;
    return {index, row - index * views.window.y};
}

/// Splats both maps into a stack of windows, where the nearest surface wins. Near surfaces are dilated by a pixel, so
/// that the mixed pixels at their edges move with them. At an eye or beyond it, only that eye's map is used.
void forward_warp(const Device& device, const DisparityPair& maps, const glsl::Views& views, Image<SplatPair>& stack);

/// Writes the depth of one view: the nearest splat of each pixel, or the background beside a disocclusion. A plan's
/// depth would not do for a display, because among surfaces of one colour the synthesizer may choose any.
void warp_depth(const Device& device, const DisparityPair& maps, const glsl::Views& views, Image<SplatPair>& stack,
                ImageView<Disparity> depth);

/// A disocclusion: a run of pixels in a row that neither eye has splatted, as seen from one of those pixels.
class Disocclusion {
public:
    MIDVIEW_HD Disocclusion(const SplatPair* row, int width, int x) : row_(row), width_(width), x_(x) {
        const int before = first_splat(-1);
        const int after = first_splat(1);
        // The occluder lies on the nearer side, so the farther side is the background.
        const bool looks_back = at(after).empty() || (!at(before).empty() && at(before).bits < at(after).bits);
        edge_ = looks_back ? before : after;
        away_ = looks_back ? -1 : 1;
        span_ = after - before - 1;
    }

    MIDVIEW_HD int span() const { return span_; }
    /// Returns the column of the background's pixel that adjoins the disocclusion.
    MIDVIEW_HD int edge() const { return edge_; }
    /// Returns the surface that most likely continues into the disocclusion. It is empty if the whole row is.
    MIDVIEW_HD Splat background() const { return at(edge_); }

    /// Returns the column to inpaint from: the background mirrored in the disocclusion's edge, back and forth if there
    /// is too little of it. Mirroring continues a texture, where repeating the last pixel would draw streaks. The
    /// mirrored stretch ends before any other colour, which would be seen twice. `colour_at(column)` returns what the
    /// view shows there.
    template <class ColourAt>
    MIDVIEW_HD int mirrored_column(ColourAt colour_at) const {
        int first = edge_;
        for (int skipped = 0; skipped < kMixedPixels && continues(first + away_); ++skipped) first += away_;
        const Rgba colour = colour_at(first);
        const auto belongs = [&](int x) {
            return continues(x) && colour_distance(colour_at(x), colour) <= kTextureContrast;
        };
        const int depth = glsl::abs(x_ - edge_) - 1;
        int usable = 1;
        while (usable <= depth && belongs(first + away_ * usable)) ++usable;
        const int folded = depth % (2 * usable);
        return first + away_ * glsl::min(folded, 2 * usable - 1 - folded);
    }

private:
    /// The background's last pixels may hold some of the foreground's colour.
    static constexpr int kMixedPixels = 2;
    /// The largest colour difference within one texture, summed over the channels.
    static constexpr int kTextureContrast = 90;

    MIDVIEW_HD Splat at(int x) const { return x >= 0 && x < width_ ? row_[x].front() : Splat{}; }

    MIDVIEW_HD int first_splat(int direction) const {
        int x = x_ + direction;
        while (x >= 0 && x < width_ && at(x).empty()) x += direction;
        return x;
    }

    MIDVIEW_HD bool continues(int x) const {
        return !at(x).empty() && at(x).disparity() <= at(x - away_).disparity() + kSurfaceStep;
    }

    const SplatPair* row_;
    int width_;
    int x_;
    int edge_;
    int away_;
    int span_;
};

}  // namespace midview
