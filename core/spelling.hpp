// Finds what a mistyped name was meant to be.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/parameters.hpp"

namespace midview {

/// How many letters must be added, dropped or replaced to turn one into the other.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// Empty if there are no parameters.
std::string nearest_name(std::string_view typed, const Parameters& parameters);

}  // namespace midview
