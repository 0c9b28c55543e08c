// The rig stage's report: what it has measured and corrected, and advice for the person who owns the cameras.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/camera.hpp"
#include "core/projection.hpp"
#include "core/stereo.hpp"
#include "rig/faults/eye_faults.hpp"
#include "rig/settings.hpp"

namespace midview {

/// One point in both eyes, in pixels of the frame, after the calibration and before any other correction.
struct RigMatch {
    Point left;
    Point right;
    bool inlier = false;  ///< Whether it agrees with the measured alignment.
};

/// A measurement in the report is empty while the shot has shown too little detail for it.
struct RigReport {
    Projection projection;  ///< Of the input. If it is spherical, all else describes the flat window.
    Size frame;
    Rect content;  ///< The frame less its black bars.
    bool calibrated = false;

    int corners = 0;  ///< How many corners the left eye has.
    int inliers = 0;
    std::vector<RigMatch> matches;

    std::optional<Alignment> alignment;
    float vertical_error = 0;  ///< The inliers' mean distance from their row, in pixels.
    float residual_error = 0;  ///< That distance after the measured alignment is undone.
    float drift = 0;           ///< In a summary, the largest row difference of any frame from the median.
    bool realigned = false;    ///< Whether the right eye is being moved.
    std::optional<Alignment> stated_alignment;  ///< The alignment that the user has stated, if any.

    std::optional<ColourMatch> colour;
    bool recoloured = false;
    std::optional<ColourMatch> stated_colour;

    /// The σ, in pixels, of the Gaussian blur between the eyes: positive if the right one is the softer. It is measured
    /// only on request (Rig::measure_focus).
    std::optional<float> focus_mismatch;

    std::optional<DisparityRange> scene;  ///< The disparities from the farthest surface to the nearest.
    DisparityRange range;                 ///< The disparities that are searched.
    bool eyes_look_swapped = false;

    Flip flip;  ///< The flip that is being undone.
    bool flip_stated = false;
    EyeFaults eyes;
    float distortion = 0;  ///< As fit_distortion() returns it.
};

struct Advice {
    enum class Level { fine, note, problem };

    Level level = Level::fine;
    std::string topic;  ///< "Alignment", "Colour" and so on.
    std::string text;   ///< Whole sentences, in UTF-8.
};

/// Returns the faults that spoil the picture, or that are mended by a guess. Every command and the window name these.
std::vector<Advice> faults_in(const RigReport& report);
/// Returns those faults, and then advice on each topic that was measured.
std::vector<Advice> advise(const RigReport& report);

/// Returns "left" or "right".
const char* name_of(Side side);
/// Returns "left" or "right", or null if neither eye is known to be softer by enough to matter.
const char* softer_eye(const RigReport& report);

/// Combines the reports of frames from all through a film; there must be at least one. Alignment, colour and focus are
/// medians, the ranges and the content cover every frame's, a fault must be in most frames, and the matches are those
/// of the frame with the most inliers.
RigReport summarise(std::span<const RigReport> reports);

}  // namespace midview
