// The settings of the render stage: which views are drawn, how carefully, and by what.
#pragma once

#include "core/parameters.hpp"
#include "render/display/settings.hpp"

namespace midview {

enum class RendererKind {
    automatic,  ///< OpenGL in a window or with --backend gl, and otherwise the device that matched.
    gl,
    cuda,
    cpu,
};

/// What plans the views: the rule-based synthesizer with one of three efforts, or the learned one. `automatic` is
/// that of the preset, which resolve() in pipeline/settings.hpp puts in its place.
enum class Synthesis { quick, careful, thorough, learned, automatic };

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

/// Returns the position of the view, or of the middle one of several, `time` seconds into the source.
float drawn_position(const RenderSettings& settings, double time);

}  // namespace midview
