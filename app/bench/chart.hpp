// Benchmark results as a picture.
#pragma once

#include "app/bench/bench.hpp"

namespace midview {

/// An SVG of bars for the median times. Results named GROUP/BAR share a panel, and each panel has its own scale.
std::string draw_chart(const std::vector<BenchResult>& results);

}  // namespace midview
