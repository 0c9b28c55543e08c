#include "stereo/bp/bp_settings.hpp"

#include "core/parameters.hpp"
#include "stereo/bp/problem.hpp"

namespace midview {

void BpSettings::declare(Parameters& parameters) {
    constexpr int kMostTruncation = bp::kMostCost / 3;
    parameters.group("Belief propagation");
    parameters.number("bp-levels", levels, {1, kMaxBpLevels}, "",
                      "Sizes that belief propagation runs at, coarsest first");
    parameters.number("bp-iterations", iterations, {2, 100}, "", "Checkerboard updates on each level");
    parameters.number("bp-smoothness", smoothness, {1, bp::kMostCost}, "",
                      "The cost of each pixel of disparity between neighbours");
    parameters.number("bp-smoothness-limit", smoothness_limit, {1, bp::kMostCost}, "",
                      "The most that a jump in disparity between neighbours costs");
    parameters.number("bp-truncation", truncation, {1, kMostTruncation}, "levels",
                      "The most that a grey or colour difference counts in belief propagation");
}

}  // namespace midview
