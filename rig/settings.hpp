// The rig stage's options, and the flaws that they state, in the units that users read and type.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/parameters.hpp"
#include "core/stereo.hpp"

namespace midview {

/// How the right eye's picture lies relative to the left's.
struct Alignment {
    float offset = 0;      ///< How many pixels lower it lies at the centre.
    float roll = 0;        ///< Its rotation, in degrees anticlockwise.
    float zoom = 0;        ///< How much larger it is, in per cent.
    float keystone_x = 0;  ///< How much larger it is at the right edge than at the centre, as from toe-in.
    float keystone_y = 0;  ///< How much larger it is at the bottom edge, also in per cent.

    bool operator==(const Alignment&) const = default;
};

/// The transfer that turns the right eye's red, green and blue into the left's: gain * level + lift.
struct ColourMatch {
    std::array<float, 3> gain{1, 1, 1};
    std::array<float, 3> lift{0, 0, 0};

    bool operator==(const ColourMatch&) const = default;
};

/// The widths, in pixels, of the black bars at each side of both eyes.
struct Bars {
    int top = 0;
    int bottom = 0;
    int left = 0;
    int right = 0;

    bool operator==(const Bars&) const = default;
};

enum class Resampling { bilinear, bicubic };

/// Each correction is automatic unless a value is stated. A neutral value turns it off.
struct RigSettings {
    std::optional<DisparityRange> range;
    std::optional<Alignment> alignment;
    std::optional<ColourMatch> colour;
    std::optional<Bars> bars;
    std::vector<std::string> calibration;  ///< The files that make up one calibration.
    float baseline = 0;                    ///< In millimetres. At 0 the calibration's own baseline is used.
    Resampling resampling = Resampling::bicubic;

    void declare(Parameters& parameters);
    bool operator==(const RigSettings&) const = default;
};

/// These format a value as `--align` and `--colour-match` take it, rounded to what can be measured.
std::string option_text(const Alignment& alignment);
std::string option_text(const ColourMatch& colour);

}  // namespace midview
