// How raw maps are cleaned.
#pragma once

#include "core/parameters.hpp"

namespace midview {

struct RefineSettings {
    bool enabled = true;
    float check_tolerance = 1;
    int peak_area = 80;
    int fill_directions = 8;
    int median_radius = 4;

    void declare(Parameters& parameters);
    bool operator==(const RefineSettings&) const = default;
};

}  // namespace midview
