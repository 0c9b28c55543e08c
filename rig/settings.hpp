// The rig stage's options. Each correction is automatic unless a value is stated; a neutral value turns it off.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/parameters.hpp"
#include "core/stereo.hpp"
#include "rig/flaws.hpp"

namespace midview {

enum class Resampling { bilinear, bicubic };

struct RigSettings {
    std::optional<DisparityRange> range;
    std::optional<Alignment> alignment;
    std::optional<ColourMatch> colour;
    std::optional<Bars> bars;
    std::vector<std::string> calibration;  ///< The files that make up one calibration.
    float baseline = 0;                    ///< In millimetres; the calibration's own if 0.
    Resampling resampling = Resampling::bicubic;

    void declare(Parameters& parameters);
    bool operator==(const RigSettings&) const = default;
};

/// As `--align` and `--colour-match` take them, rounded to what can be measured.
std::string option_text(const Alignment& alignment);
std::string option_text(const ColourMatch& colour);

}  // namespace midview
