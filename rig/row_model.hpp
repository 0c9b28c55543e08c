// The misalignment of two eyes as a linear model, which RANSAC and least squares can fit.
//
// Depth moves a point only along its row, so the rows alone show how the right eye lies. A similarity with keystone
// takes the right point (u, v) to the row v_left = (t + c u + a v) / (1 + p u + q v). Multiplied out, v_left - v is
// linear in t, c, a - 1, p and q. Coordinates are centred on the frame, and run from -1 to 1 across its width.
#pragma once

#include <array>

#include "vision/features/matching.hpp"

namespace midview {

inline constexpr int kRowTerms = 5;

/// t, c, a - 1, p, q.
using RowModel = std::array<float, kRowTerms>;

template <int kTerms>
struct Equation {
    std::array<float, kTerms> terms;
    float value;

    MIDVIEW_HD float residual(const std::array<float, kTerms>& model) const {
        float rest = value;
        for (int k = 0; k < kTerms; ++k) rest -= terms[k] * model[k];
        return rest;
    }
};

/// From some picture's pixels to the model's coordinates.
struct Centring {
    Point centre;
    float unit = 1;  ///< Half the frame's width.

    static Centring of(Size frame) {
        return {{float(frame.width - 1) / 2, float(frame.height - 1) / 2}, float(frame.width) / 2};
    }

    /// Its value and residuals are in pixels.
    MIDVIEW_HD Equation<kRowTerms> equation(const Match& match) const {
        const float u = match.second.x - centre.x;
        const float v = match.second.y - centre.y;
        const float row = match.first.y - centre.y;
        return {{unit, u, v, -u * row / unit, -v * row / unit}, row - v};
    }
};

}  // namespace midview
