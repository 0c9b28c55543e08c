// Small dense systems of linear equations, for fitting models on the CPU or the GPU.
#pragma once

#include "core/portable.hpp"

namespace midview {

template <class T, int kUnknowns>
struct LinearSystem {
    /// A row holds one equation's coefficients, followed by its right-hand side.
    T rows[kUnknowns][kUnknowns + 1] = {};

    /// Solves by Gauss-Jordan elimination with partial pivoting, which overwrites the rows. Returns false if the system
    /// is singular.
    MIDVIEW_HD bool solve(T (&unknowns)[kUnknowns]) {
        MIDVIEW_UNROLL
        for (int k = 0; k < kUnknowns; ++k) {
            swap_in_pivot(k);
            if (rows[k][k] == 0) return false;
            MIDVIEW_UNROLL
            for (int i = 0; i < kUnknowns; ++i) {
                if (i == k) continue;
                const T factor = rows[i][k] / rows[k][k];
                MIDVIEW_UNROLL
                for (int j = k; j <= kUnknowns; ++j) rows[i][j] -= factor * rows[k][j];
            }
        }
        MIDVIEW_UNROLL
        for (int k = 0; k < kUnknowns; ++k) unknowns[k] = rows[k][kUnknowns] / rows[k][k];
        return true;
    }

private:
    /// Moves the row with the largest entry in column `k` to row `k`. It swaps while it searches, so that every index
    /// is a compile-time constant and the rows can stay in registers.
    MIDVIEW_HD void swap_in_pivot(int k) {
        MIDVIEW_UNROLL
        for (int i = k + 1; i < kUnknowns; ++i) {
            if (rows[i][k] * rows[i][k] <= rows[k][k] * rows[k][k]) continue;
            MIDVIEW_UNROLL
            for (int j = k; j <= kUnknowns; ++j) {
                const T lower = rows[i][j];
                rows[i][j] = rows[k][j];
                rows[k][j] = lower;
            }
        }
    }
};

}  // namespace midview
