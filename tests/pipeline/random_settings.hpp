// Settings drawn at random from their declarations, so that a new parameter is covered from its first day.
#pragma once

#include <random>
#include <string>

#include "core/parameters.hpp"

namespace midview {

using Random = std::mt19937;

/// Both ends included.
inline int random_between(Random& random, int low, int high) {
    return low + int(random() % unsigned(high - low + 1));
}

/// A value that the parameter accepts, as a user would type it. The ends of a range come up often.
std::string random_value(const Parameter& parameter, Random& random);

}  // namespace midview
