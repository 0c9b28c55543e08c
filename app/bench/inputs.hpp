// What the benchmarks look at.
#pragma once

#include "app/bench/bench.hpp"

namespace midview {

/// The moving demo scene, its depth spanning the disparities from 0.
Bench::Input demo_input(Size size, int disparities);

/// The same two stills for every frame.
Bench::Input still_input(const std::string& left, const std::string& right, Size size);

}  // namespace midview
