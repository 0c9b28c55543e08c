#include "render/settings.hpp"

#include <cmath>
#include <numbers>

#include "core/prerequisites.hpp"

namespace midview {

void RenderSettings::declare(Parameters& parameters) {
    parameters.group("View");
    parameters.number("position", position, {-1, 2}, "", "Where the camera stands: 0 is the left eye, 1 the right");
    parameters.flag("sweep", sweep, "Swing the camera from side to side about its position")
        .needs(prerequisite::kMovingOutput);
    parameters.number("sweep-period", sweep_period, {0.1, 60}, "s", "How long a swing there and back takes")
        .needs({"--sweep", [this] { return sweep; }})
        .needs(prerequisite::kMovingOutput);
    parameters
        .number("occlusion-threshold", occlusion_threshold, {0, 765}, "levels",
                "The difference between the eyes' colours, summed over the channels, that marks an occlusion")
        .needs({"--synthesis quick, careful or thorough", [this] { return synthesis != Synthesis::learned; }})
        .implies([this] {
            if (synthesis == Synthesis::learned) synthesis = Synthesis::thorough;
            if (synthesis == Synthesis::automatic) synthesis = Synthesis::careful;
        });
    // The choice follows the rules' option, so that it overrides what that implies.
    parameters
        .choice("synthesis", synthesis,
                {{"quick", Synthesis::quick},
                 {"careful", Synthesis::careful},
                 {"thorough", Synthesis::thorough},
                 {"learned", Synthesis::learned},
                 {"auto", Synthesis::automatic}},
                "Plan the views by rules, with more or less effort, or with a neural network; auto is the preset's way")
        .needs(prerequisite::kEyeMaps);
    parameters.choice("renderer", renderer,
                      {{"auto", RendererKind::automatic},
                       {"gl", RendererKind::gl},
                       {"cuda", RendererKind::cuda},
                       {"cpu", RendererKind::cpu}},
                      "What draws the views");
    display.declare(parameters);
}

float drawn_position(const RenderSettings& settings, double time) {
    if (!settings.sweep) return settings.position;
    const double swing = std::sin(2 * std::numbers::pi * time / settings.sweep_period);
    return settings.position + float(swing) * settings.display.depth_strength / 2;
}

}  // namespace midview
