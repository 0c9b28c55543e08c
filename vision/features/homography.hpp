// Homography estimation from matches. Coordinates should be of the order of 1, which keeps the equations well
// conditioned.
#pragma once

#include <array>
#include <span>

#include "vision/features/linear_system.hpp"
#include "vision/features/matching.hpp"

namespace midview {

/// The homography problem for ransac(). The matrix's last entry is fixed at 1, which leaves eight unknowns.
struct HomographyProblem {
    using Model = Homography;
    static constexpr int kSampleSize = 4;
    static constexpr int kUnknowns = 8;

    float tolerance;  ///< An inlier's largest reprojection error, in the second picture's coordinates.

    /// Returns the linear equation that a match gives along one axis: its coefficients, then its right-hand side.
    MIDVIEW_HD static std::array<float, kUnknowns + 1> equation(const Match& match, bool vertical) {
        const Point p = match.first, q = match.second;
        if (vertical) return {0, 0, 0, p.x, p.y, 1, -q.y * p.x, -q.y * p.y, q.y};
        return {p.x, p.y, 1, 0, 0, 0, -q.x * p.x, -q.x * p.y, q.x};
    }

    /// Returns false if the system is singular or its solution is a reflection, which no camera produces.
    template <class T>
    MIDVIEW_HD static bool solve(LinearSystem<T, kUnknowns>& system, Model& model) {
        T terms[kUnknowns];
        if (!system.solve(terms)) return false;
        MIDVIEW_UNROLL
        for (int i = 0; i < kUnknowns; ++i) model.m[i / 3][i % 3] = float(terms[i]);
        const auto& m = model.m;
        return (m[0][0] - m[0][2] * m[2][0]) * (m[1][1] - m[1][2] * m[2][1]) >
               (m[0][1] - m[0][2] * m[2][1]) * (m[1][0] - m[1][2] * m[2][0]);
    }

    MIDVIEW_HD bool fit(const Match (&sample)[kSampleSize], Model& model) const {
        LinearSystem<float, kUnknowns> system;
        MIDVIEW_UNROLL
        for (int i = 0; i < kUnknowns; ++i) {
            const auto terms = equation(sample[i / 2], i % 2 == 1);
            MIDVIEW_UNROLL
            for (int k = 0; k <= kUnknowns; ++k) system.rows[i][k] = terms[k];
        }
        return solve(system, model);
    }

    MIDVIEW_HD bool agrees(const Model& model, const Match& match) const {
        const Point p = model(match.first);
        const Point error{p.x - match.second.x, p.y - match.second.y};
        return error.x * error.x + error.y * error.y < tolerance * tolerance;
    }

    /// Refits `model` to its inliers by least squares, because a model from four matches is accurate only near those
    /// four.
    Model refit(Model model, std::span<const Match> matches) const {
        constexpr int kRounds = 3;  // A better model gains inliers, which improve the next round's fit.
        for (int round = 0; round < kRounds; ++round) {
            LinearSystem<double, kUnknowns> normal;
            for (const Match& match : matches) {
                if (!agrees(model, match)) continue;
                for (const bool vertical : {false, true}) {
                    const auto terms = equation(match, vertical);
                    for (int i = 0; i < kUnknowns; ++i) {
                        for (int k = 0; k <= kUnknowns; ++k) normal.rows[i][k] += double(terms[i]) * terms[k];
                    }
                }
            }
            Model better;
            if (!solve(normal, better)) break;
            model = better;
        }
        return model;
    }
};

}  // namespace midview
