// Iteratively reweighted least squares, which ignores outliers and drops the terms that are not significant.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "rig/alignment/eye_matcher.hpp"
#include "vision/features/linear_system.hpp"

namespace midview {

template <int kTerms>
class RobustFit {
public:
    using Model = std::array<float, kTerms>;

    /// Refines `model` with Tukey's biweight. The cutoff, beyond which an equation has no weight, follows the residuals
    /// from `widest` down to no less than `narrowest`.
    static Model refine(std::span<const Equation<kTerms>> equations, Model model, float widest, float narrowest) {
        RobustFit fit;
        float cutoff = widest;
        for (int round = 0; round < kRounds; ++round) {
            fit = RobustFit(equations, model, cutoff);
            if (fit.weight_ <= kTerms) return model;
            model = fit.model();
            cutoff = std::clamp(float(kCutoffInDeviations * fit.deviation()), narrowest, widest);
        }
        // Terms are tested from the last to the second, so the simpler of two indistinguishable terms is kept.
        for (int term = kTerms - 1; term > 0; --term) {
            if (std::abs(fit.model()[term]) < kSignificance * fit.uncertainty(term)) fit.remove(term);
        }
        return fit.model();
    }

private:
    static constexpr int kRounds = 6;
    static constexpr double kCutoffInDeviations = 4.7;
    /// The threshold, in standard errors, is strict because the errors of neighbouring points are correlated.
    static constexpr double kSignificance = 5;

    RobustFit() = default;

    RobustFit(std::span<const Equation<kTerms>> equations, const Model& model, float cutoff) {
        for (int k = 0; k < kTerms; ++k) normal_.rows[k][k] = 1e-6;  // The ridge keeps the system solvable.
        for (const auto& equation : equations) {
            const float residual = equation.residual(model);
            const double inside = 1 - residual * residual / (cutoff * cutoff);
            if (inside <= 0) continue;
            const double weight = inside * inside;
            for (int i = 0; i < kTerms; ++i) {
                const double weighted = weight * equation.terms[i];
                for (int j = 0; j < kTerms; ++j) normal_.rows[i][j] += weighted * equation.terms[j];
                normal_.rows[i][kTerms] += weighted * equation.value;
            }
            weight_ += weight;
            squares_ += weight * residual * residual;
        }
    }

    static Model solve(LinearSystem<double, kTerms> system) {
        double unknowns[kTerms] = {};
        system.solve(unknowns);
        Model model;
        std::copy_n(unknowns, kTerms, model.begin());
        return model;
    }

    Model model() const { return solve(normal_); }
    double deviation() const { return std::sqrt(squares_ / (weight_ - kTerms)); }

    double uncertainty(int term) const {
        auto unit = normal_;
        for (int k = 0; k < kTerms; ++k) unit.rows[k][kTerms] = k == term;
        return deviation() * std::sqrt(std::abs(solve(unit)[term]));
    }

    /// Replaces the term's normal equation by one that makes the term zero.
    void remove(int term) {
        for (int k = 0; k <= kTerms; ++k) normal_.rows[term][k] = k == term;
        for (int k = 0; k < kTerms; ++k) normal_.rows[k][term] = k == term;
    }

    LinearSystem<double, kTerms> normal_;
    double weight_ = 0;
    double squares_ = 0;
};

}  // namespace midview
