// Forward warping: splats each eye's disparity map into the new views through a z-buffer, and finds the disocclusions.
#pragma once

#include "core/portable.hpp"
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

    /// Adds a splat of eye 0 or 1 with the z-test. Threads may do so at once.
    MIDVIEW_HD void add(int eye, Splat splat) { atomic_max((eye == 0 ? left : right).bits, splat.bits); }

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

/// Calls `visit(x, y)` for the pixels of a view's window that an eye's pixel covers. The footprint is half a pixel
/// wider than the pixel's magnified size, which closes the cracks of a stretched surface.
template <class Visit>
MIDVIEW_HD void for_each_covered_pixel(const glsl::Views& views, const glsl::View& view, int eye, glsl::ivec2 source,
                                       int disparity, Visit visit) {
    using glsl::ivec2, glsl::vec2;
    constexpr float kLargestMagnification = 8;
    const float pixels = glsl::in_pixels(disparity), relative = pixels - views.convergence;
    vec2 arrival(float(source.x) - view.shift - view.positions[eye] * pixels, float(source.y) - views.crop_top);
    float reach = 0.25f;
    if (!views.on_baseline) {
        const float depth_ratio = 1 - views.forward * relative;
        if (depth_ratio * kLargestMagnification < 1) return;  // The camera has all but passed the surface.
        arrival = (arrival - relative * view.parallax) / depth_ratio;
        reach = glsl::max(0.5f / depth_ratio - 0.25f, reach);
    }
    const ivec2 first = glsl::max(ivec2(glsl::floor(arrival + (0.5f - reach))), 0);
    const ivec2 last = glsl::min(ivec2(glsl::floor(arrival + (0.5f + reach))), views.window - 1);
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) visit(x, y);
    }
}

/// Splats both maps into a stack of windows of stack_size(), where the nearest surface wins. Near surfaces are dilated
/// by a pixel, so that the mixed pixels at their edges move with them. At an eye or beyond it, only that eye's map is
/// used.
void forward_warp(const Device& device, const DisparityPair& maps, const glsl::Views& views,
                  ImageView<SplatPair> stack);

/// Writes the depth of one view: the nearest splat of each pixel, or the background beside a disocclusion. A plan's
/// depth would not do for a display, because among surfaces of one colour the synthesizer may choose any.
void warp_depth(const Device& device, const DisparityPair& maps, const glsl::Views& views, ImageView<SplatPair> stack,
                ImageView<Disparity> depth);

/// A disocclusion: a run of pixels in a row or a column that neither eye has splatted, as seen from one of those
/// pixels. Its places are counted along that line.
class Disocclusion {
public:
    MIDVIEW_HD static Disocclusion in_row(ImageView<const SplatPair> window, glsl::ivec2 pixel) {
        return {window.row(pixel.y), 1, window.width, pixel.x};
    }
    MIDVIEW_HD static Disocclusion in_column(ImageView<const SplatPair> window, glsl::ivec2 pixel) {
        return {window.data + pixel.x, window.stride, window.height, pixel.y};
    }

    MIDVIEW_HD int span() const { return span_; }
    /// Returns the offset to the background's pixel that adjoins the disocclusion, or 0 if there is no background.
    MIDVIEW_HD int to_edge() const { return background().empty() ? 0 : edge_ - x_; }
    /// Returns the surface that most likely continues into the disocclusion. It is empty if the whole line is.
    MIDVIEW_HD Splat background() const { return at(edge_); }

    /// Returns the offset to inpaint from: the background mirrored in the disocclusion's edge, back and forth if there
    /// is too little of it. Mirroring continues a texture, where repeating the last pixel would draw streaks. The
    /// mirrored stretch ends before any other colour, which would be seen twice. `colour_at(offset)` returns what the
    /// view shows there.
    template <class ColourAt>
    MIDVIEW_HD int mirrored_offset(ColourAt colour_at) const {
        int first = edge_;
        for (int skipped = 0; skipped < kMixedPixels && continues(first + away_); ++skipped) first += away_;
        const Rgba colour = colour_at(first - x_);
        const auto belongs = [&](int x) {
            return continues(x) && colour_distance(colour_at(x - x_), colour) <= kTextureContrast;
        };
        const int depth = glsl::abs(x_ - edge_) - 1;
        int usable = 1;
        while (usable <= depth && belongs(first + away_ * usable)) ++usable;
        const int folded = depth % (2 * usable);
        return first - x_ + away_ * glsl::min(folded, 2 * usable - 1 - folded);
    }

private:
    /// The background's last pixels may hold some of the foreground's colour.
    static constexpr int kMixedPixels = 2;
    /// The largest colour difference within one texture, summed over the channels.
    static constexpr int kTextureContrast = 90;

    MIDVIEW_HD Disocclusion(const SplatPair* line, int step, int length, int x)
        : line_(line), step_(step), length_(length), x_(x) {
        const int before = first_splat(-1);
        const int after = first_splat(1);
        // The occluder lies on the nearer side, so the farther side is the background.
        const bool looks_back = at(after).empty() || (!at(before).empty() && at(before).bits < at(after).bits);
        edge_ = looks_back ? before : after;
        away_ = looks_back ? -1 : 1;
        span_ = after - before - 1;
    }

    MIDVIEW_HD Splat at(int x) const {
        return x >= 0 && x < length_ ? line_[std::ptrdiff_t(x) * step_].front() : Splat{};
    }

    MIDVIEW_HD int first_splat(int direction) const {
        int x = x_ + direction;
        while (x >= 0 && x < length_ && at(x).empty()) x += direction;
        return x;
    }

    MIDVIEW_HD bool continues(int x) const {
        return !at(x).empty() && at(x).disparity() <= at(x - away_).disparity() + kSurfaceStep;
    }

    const SplatPair* line_;
    int step_;
    int length_;
    int x_;
    int edge_;
    int away_;
    int span_;
};

/// The disocclusions that cross at a pixel of a view. The column is searched only where the parallax has a vertical
/// part.
struct CrossingDisocclusions {
    /// `top` is the window's row at which `splats` begins.
    MIDVIEW_HD CrossingDisocclusions(ImageView<const SplatPair> splats, const glsl::Views& views,
                                     const glsl::View& view, glsl::ivec2 pixel, int top = 0)
        : row(Disocclusion::in_row(splats, pixel)), column(row) {
        if (views.on_baseline) return;
        column = Disocclusion::in_column(splats, pixel);
        const glsl::vec2 shared = shared_parallax(views, view, {pixel.x, pixel.y + top});
        const float across = glsl::min(glsl::abs(shared.x + view.positions.x), glsl::abs(shared.x + view.positions.y));
        const float of_row = across * float(column.span() + 2);
        const float of_column = column.background().empty() ? 0 : shared.y * float(row.span() + 2);
        column_share =
            row.background().empty() ? 1 : of_column * of_column / (of_row * of_row + of_column * of_column + 1e-20f);
    }

    MIDVIEW_HD bool prefers_column() const { return column_share > 0.5f; }
    MIDVIEW_HD Disocclusion preferred() const { return prefers_column() ? column : row; }

    Disocclusion row;
    Disocclusion column;
    /// The column's weight from 0 to 1. It favours the axis along which the parallax is large and the gap is narrow.
    float column_share = 0;
};

}  // namespace midview
