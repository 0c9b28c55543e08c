// Pixels of a view that neither eye's map reaches.
#pragma once

#include "render/synthesis/projection.hpp"

namespace midview {

/// A run of such pixels in a row, seen from one of them.
class Hole {
public:
    MIDVIEW_HD Hole(const Landings* row, int width, int x) : row_(row), width_(width), x_(x) {
        const int before = first_landing(-1);
        const int after = first_landing(1);
        // Whatever opened the hole is on its nearer side.
        const bool looks_back = at(after).empty() || (!at(before).empty() && at(before).bits < at(after).bits);
        shore_ = looks_back ? before : after;
        inland_ = looks_back ? -1 : 1;
        span_ = after - before - 1;
    }

    MIDVIEW_HD int span() const { return span_; }
    /// The surface that the hole most likely continues; empty if the whole row is.
    MIDVIEW_HD Landing background() const { return at(shore_); }

    /// The column to borrow from: the background mirrored in the hole's edge, to and fro if there is too little of it.
    /// That continues a texture where repeating the last pixel would draw streaks. The mirror ends before anything of
    /// another colour, which would be seen twice. `colour_at(column)` is what the view shows there.
    template <class ColourAt>
    MIDVIEW_HD int mirrored_column(ColourAt colour_at) const {
        int first = shore_;
        for (int skipped = 0; skipped < kShoreWidth && continues(first + inland_); ++skipped) first += inland_;
        const Rgba colour = colour_at(first);
        const auto belongs = [&](int x) {
            return continues(x) && colour_distance(colour_at(x), colour) <= kTextureContrast;
        };
        const int depth = glsl::abs(x_ - shore_) - 1;
        int usable = 1;
        while (usable <= depth && belongs(first + inland_ * usable)) ++usable;
        const int folded = depth % (2 * usable);
        return first + inland_ * glsl::min(folded, 2 * usable - 1 - folded);
    }

private:
    /// The background's last pixels may hold some of the foreground's colour.
    static constexpr int kShoreWidth = 2;
    /// Summed over the channels.
    static constexpr int kTextureContrast = 90;

    MIDVIEW_HD Landing at(int x) const { return x >= 0 && x < width_ ? row_[x].front() : Landing{}; }

    MIDVIEW_HD int first_landing(int direction) const {
        int x = x_ + direction;
        while (x >= 0 && x < width_ && at(x).empty()) x += direction;
        return x;
    }

    MIDVIEW_HD bool continues(int x) const {
        return !at(x).empty() && at(x).disparity() <= at(x - inland_).disparity() + kSurfaceStep;
    }

    const Landings* row_;
    int width_;
    int x_;
    int shore_;
    int inland_;
    int span_;
};

}  // namespace midview
