// What the rig stage has measured and done, and what a person should make of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/camera.hpp"
#include "core/stereo.hpp"
#include "rig/flaws.hpp"

namespace midview {

/// One point in both eyes, in pixels of the frame, after the calibration and before any other correction.
struct RigMatch {
    Point left;
    Point right;
    bool inlier = false;  ///< Whether it agrees with the measured alignment.
};

/// Measurements are empty while the shot has shown too little detail to make them.
struct RigReport {
    Size frame;
    Rect content;  ///< The frame less its black bars.
    bool calibrated = false;

    int corners = 0;  ///< In the left eye.
    int inliers = 0;
    std::vector<RigMatch> matches;

    std::optional<Alignment> alignment;
    float vertical_error = 0;  ///< The inliers' mean distance from their row, in pixels.
    float residual_error = 0;  ///< The same once the measured alignment is undone.
    float drift = 0;           ///< In a summary of several frames, the most that one's rows differ from the rest.
    bool realigned = false;    ///< Whether the right eye is being moved.
    std::optional<Alignment> stated_alignment;  ///< What it is moved by, if the user has said.

    std::optional<ColourMatch> colour;
    bool recoloured = false;
    std::optional<ColourMatch> stated_colour;

    /// The σ, in pixels, of the Gaussian blur between the eyes: positive if the right one is the softer. It is measured
    /// only on request (Rig::measure_focus).
    std::optional<float> focus_mismatch;

    std::optional<DisparityRange> scene;  ///< From its farthest surface to its nearest.
    DisparityRange range;                 ///< What is searched.
    bool eyes_look_swapped = false;
};

struct Advice {
    enum class Level { fine, note, problem };

    Level level = Level::fine;
    std::string topic;  ///< "Alignment", "Colour" and so on.
    std::string text;   ///< Whole sentences, in UTF-8.
};

std::vector<Advice> advise(const RigReport& report);

/// "left" or "right"; null if neither is softer by enough to matter, or if that is unknown.
const char* softer_eye(const RigReport& report);

inline constexpr const char* kSwappedEyesAdvice =
    "The eyes look swapped: near things seem to lie behind far ones. If so, use --swap-eyes.";

}  // namespace midview
