// The rig's report as JSON, for `midview inspect --json` and the library.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "rig/report/report.hpp"

namespace midview {

/// Rounds a measurement to thousandths, and never to -0.
double rounded(double value);

nlohmann::ordered_json to_json(const RigReport& rig);

}  // namespace midview
