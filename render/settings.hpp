// The settings of the render stage: which views are drawn, how carefully, and by what.
#pragma once

#include <optional>
#include <tuple>

#include "core/parameters.hpp"
#include "render/display/settings.hpp"
#include "render/viewpoint.hpp"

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
    float position = 0.5f;  ///< The viewpoint's X. The next two are its Y and Z.
    float down = 0;
    float forward = 0;
    bool sweep = false;
    SweepPath sweep_path;
    float sweep_period = 4;
    Synthesis synthesis = Synthesis::careful;
    int occlusion_threshold = 60;
    RendererKind renderer = RendererKind::automatic;
    DisplaySettings display;

    // These two are not parameters: whatever shows the picture sets them for each one.
    std::optional<double> sweep_time;  ///< The clock of a still's sweep. A film's sweep follows its frames' times.
    Camera head;                       ///< How far a tracked head has moved the camera.

    Camera viewpoint() const { return {position, down, forward}; }
    void set_viewpoint(const Camera& camera) {
        std::tie(position, down, forward) = std::tie(camera.x, camera.y, camera.z);
    }
    /// Returns whether the camera sweeps along a path that is scaled about the viewpoint, and has no key frames.
    bool sweeps_about_viewpoint() const { return sweep && !sweep_path.has_key_frames(); }
    bool stays_on_baseline() const;

    void declare(Parameters& parameters);
    bool operator==(const RenderSettings&) const = default;
};

/// Returns the camera of the view, or of the middle one of several, for a frame `time` seconds into the source. `scale`
/// multiplies the distance by which the head or a sweep without key frames moves it.
Camera drawn_viewpoint(const RenderSettings& settings, double time, float scale = 1);

}  // namespace midview
