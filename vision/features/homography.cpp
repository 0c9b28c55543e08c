#include "vision/features/homography.hpp"

namespace midview {

Homography HomographyProblem::polish(Model model, std::span<const Match> matches) const {
    constexpr int kRounds = 3;  // Each better model wins more matches over.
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

}  // namespace midview
