// What RANSAC takes and gives, for headers that cannot include its stages.
#pragma once

#include <cstdint>

namespace midview {

struct RansacSettings {
    int hypotheses = 256;
    std::uint32_t seed = 1;
};

template <class Model>
struct Consensus {
    Model model{};
    int inliers = 0;  ///< 0 if no model could be fitted.
};

}  // namespace midview
