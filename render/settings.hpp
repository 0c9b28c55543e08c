// Which views are drawn, how carefully, and by what.
#pragma once

#include "core/parameters.hpp"
#include "render/display/settings.hpp"

namespace midview {

enum class RendererKind {
    automatic,  ///< OpenGL in a window. Elsewhere the device that matched, which saves the hand-over.
    gl,
    cuda,
    cpu,
};

/// How much is done to choose the surfaces that each pixel of a view shows.
enum class Synthesis { quick, careful, thorough };

struct RenderSettings {
    float position = 0.5f;
    bool sweep = false;
    float sweep_period = 4;
    Synthesis synthesis = Synthesis::careful;
    int occlusion_threshold = 60;
    RendererKind renderer = RendererKind::automatic;
    DisplaySettings display;

    void declare(Parameters& parameters);
    bool operator==(const RenderSettings&) const = default;
};

/// The position of the view, or of the middle one of several, `time` seconds into the source.
float drawn_position(const RenderSettings& settings, double time);

/// Whether drawing takes Scene::disparity. Otherwise Scene::view_disparity, made at drawn_position, will do.
bool needs_eye_maps(const RenderSettings& settings);

}  // namespace midview
