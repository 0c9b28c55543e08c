// Keeps a control from leaving the settings in a state that gives no picture.
#pragma once

#include "pipeline/settings.hpp"

namespace midview {

/// Takes settings in which one value has changed since `before`. If that value contradicts another, such as P1 above
/// P2, the other one moves. A value in the gap between 0, which means automatic, and the least that works is raised.
void move_partners(const Settings& before, Settings& settings);

}  // namespace midview
