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
    /// That continues a texture where repeating the last pixel would draw streaks.
    MIDVIEW_HD int mirrored_column() const {
        const int depth = glsl::abs(x_ - shore_) - 1;
        int run = 1;
        while (run <= depth + kShoreWidth && continues(shore_ + inland_ * run)) ++run;
        const int skipped = glsl::min(int(kShoreWidth), run - 1);
        const int usable = run - skipped;
        const int folded = depth % (2 * usable);
        return shore_ + inland_ * (skipped + glsl::min(folded, 2 * usable - 1 - folded));
    }

private:
    /// The background's last pixels may hold some of the foreground's colour.
    static constexpr int kShoreWidth = 2;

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
