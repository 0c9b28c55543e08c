#include "render/display/lenses.hpp"

#include <cmath>

namespace midview {

double pitch_in_pixels(double lenses_per_inch, double slope, double dpi) {
    return dpi / (lenses_per_inch * std::cos(std::atan(1 / slope)));
}

}  // namespace midview
