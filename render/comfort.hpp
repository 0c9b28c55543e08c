// Fits a scene to a display: how much depth it gets, where it converges, and how far the picture is cropped.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "render/display/layout.hpp"
#include "render/settings.hpp"

namespace midview {

/// Returns the parallax between the outermost views that the display should show, as a share of their width.
float depth_budget(const DisplaySettings& display);
/// Returns whether strength and convergence are fitted to the scene if it would be uncomfortable as it was shot.
bool fits_for_comfort(const RenderSettings& settings);
/// Returns whether the picture is zoomed until no view shows a strip that no camera saw.
bool crops_edges(const RenderSettings& settings);
/// Returns whether a frame must have its `depth_extent` to be drawn.
bool needs_depth_extent(const RenderSettings& settings);

/// The crop of a shot. Its centre stays where the first frame put it, and its margins only grow, so that the picture
/// does not drift or pump.
struct ShotCrop {
    RenderSettings settings;  ///< The settings that it was made for, without the clock and the head.
    double time = 0;          ///< That of the last frame.
    std::optional<Crop> before_last, last;
};

struct Staging {
    ViewLayout layout;  ///< It has no cameras yet.
    CameraRow cameras;
};

/// Lays out a frame's views and chooses their cameras. It says once what it has changed or assumed.
class ViewFitter {
public:
    /// `array_margin` is set if the frame is one pair of a camera array, and is that of CameraPairs.
    Staging fit(const Frame& frame, const RenderSettings& settings, const Panel& panel,
                std::optional<Point> array_margin, ShotCrop& shot);

private:
    Optics optics_of(const Frame& frame, const Camera& camera, bool may_calibrate);
    void say_once(const char* topic, const std::string& text);

    std::set<std::string> said_;
};

}  // namespace midview
