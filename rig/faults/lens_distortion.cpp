#include "rig/faults/lens_distortion.hpp"

#include "rig/alignment/robust_fit.hpp"

namespace midview {
namespace {

constexpr std::size_t kFewestMatches = 40;
constexpr float kWeakestDistortion = 0.05f;
/// The distortion term must lower the mean error by this share of RANSAC's tolerance.
constexpr float kLeastGain = 0.08f;

/// The row model, then two terms for a right camera that stands higher or further forward, then the distortion.
constexpr int kTerms = kRowTerms + 3;
using Fit = RobustFit<kTerms>;

Equation<kTerms> equation_of(const Match& match, Size frame) {
    const Normalisation normalisation = Normalisation::of(frame);
    const Equation<kRowTerms> row = normalisation.equation(match);
    const float left = match.first.x - normalisation.centre.x, right = match.second.x - normalisation.centre.x;
    const float v = match.first.y - normalisation.centre.y;
    const float corner_squared = (float(frame.width * frame.width) + float(frame.height * frame.height)) / 4;
    Equation<kTerms> equation{{}, row.value};
    std::ranges::copy(row.terms, equation.terms.begin());
    equation.terms[kRowTerms] = left - right;
    equation.terms[kRowTerms + 1] = (left - right) * v / normalisation.unit;
    equation.terms.back() = (left * left - right * right) * v / corner_squared;
    return equation;
}

/// Returns the mean residual, in which an outlier counts as `most`.
float mean_error(const std::vector<Equation<kTerms>>& equations, const Fit::Model& model, float most) {
    float sum = 0;
    for (const auto& equation : equations) sum += std::min(std::abs(equation.residual(model)), most);
    return sum / float(equations.size());
}

}  // namespace

std::optional<float> fit_distortion(const EyeMatches& matches, Size frame) {
    if (matches.all.size() < kFewestMatches) return std::nullopt;
    std::vector<Equation<kTerms>> equations;
    equations.reserve(matches.all.size());
    for (const EyeMatch& match : matches.all) equations.push_back(equation_of(match.points, frame));
    Fit::Model start{};
    std::ranges::copy(matches.consensus.model, start.begin());
    const float widest = 6 * matches.tolerance, narrowest = matches.tolerance;

    const Fit::Model with = Fit::refine(equations, start, widest, narrowest);
    const float error_with = mean_error(equations, with, 2 * matches.tolerance);
    if (std::abs(with.back()) < kWeakestDistortion) return 0;
    for (auto& equation : equations) equation.terms.back() = 0;
    const Fit::Model without = Fit::refine(equations, start, widest, narrowest);
    const float error_without = mean_error(equations, without, 2 * matches.tolerance);
    return error_without - error_with >= kLeastGain * matches.tolerance ? with.back() : 0;
}

}  // namespace midview
