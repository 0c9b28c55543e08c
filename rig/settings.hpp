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

/// Which eye is stored flipped, and about which axes. With both, it is turned by 180 degrees.
struct Flip {
    Side eye = Side::right;
    bool horizontal = false;
    bool vertical = false;

    bool operator==(const Flip&) const = default;
};

inline constexpr Flip kRightEyeFlips[] = {{}, {.horizontal = true}, {.vertical = true}, {Side::right, true, true}};

/// Where the flat window of a spherical picture is aimed, in degrees.
struct Look {
    float yaw = 0;              ///< To the right.
    float pitch = 0;            ///< Upwards.
    float field_of_view = 110;  ///< Across the window's width. The default is about what a headset shows.

    static constexpr Limits kYaw{-180, 180};
    static constexpr Limits kPitch{-90, 90};
    static constexpr Limits kFieldOfView{10, 140};

    bool operator==(const Look&) const = default;
};

enum class Resampling { bilinear, bicubic };

/// Each correction is automatic unless a value is stated. A neutral value turns it off.
struct RigSettings {
    std::optional<DisparityRange> range;
    std::optional<Alignment> alignment;
    std::optional<ColourMatch> colour;
    std::optional<Bars> bars;
    std::optional<Flip> flip;
    Look look;
    std::vector<std::string> calibration;  ///< The files that make up one calibration.
    float baseline = 0;                    ///< In millimetres. At 0 the calibration's own baseline is used.
    std::vector<float> camera_positions;   ///< The rising places of a row's cameras. If empty, they are measured.
    Resampling resampling = Resampling::bicubic;

    void declare(Parameters& parameters);
    bool operator==(const RigSettings&) const = default;
};

/// Returns a flip's name as `--flip` takes it.
std::string option_text(const Flip& flip);
/// These format a value as `--align` and `--colour-match` take it, rounded to what can be measured.
std::string option_text(const Alignment& alignment);
std::string option_text(const ColourMatch& colour);

}  // namespace midview
