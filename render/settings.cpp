#include "render/settings.hpp"

#include "core/prerequisites.hpp"

namespace midview {

void RenderSettings::declare(Parameters& parameters) {
    parameters.group("View");
    // --position follows, so that it overrides X.
    parameters
        .custom(
            "viewpoint", "X,Y,Z", [this] { return viewpoint_text(viewpoint()); },
            [this](std::string_view text) { set_viewpoint(parse_viewpoint(text)); },
            "Where the camera stands, in baselines from the left eye: right, down and forwards")
        .is_saved = [this] { return down != 0 || forward != 0; };
    parameters.number("position", position, kLimitsOfX, "", "The viewpoint's X: 0 is the left eye, 1 the right")
        .is_saved = [this] { return down == 0 && forward == 0; };
    parameters
        .custom(
            "sweep-path", "swing|circle|dolly|FILE.csv", [this] { return sweep_path.name(); },
            [this](std::string_view text) { sweep_path = SweepPath(std::string(text)); },
            "How a sweep moves: sideways, in a circle, forwards and back, or through a file's key frames")
        .needs(prerequisite::kMovingOutput)
        .implies([this] { sweep = true; });
    parameters.flag("sweep", sweep, "Move the camera to and fro about the viewpoint; a path turns this on")
        .needs(prerequisite::kMovingOutput);
    parameters.number("sweep-period", sweep_period, {0.1, 60}, "s", "How long a sweep there and back takes")
        .needs({"a --sweep that swings, circles or dollies", [this] { return sweeps_about_viewpoint(); }})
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

bool RenderSettings::stays_on_baseline() const {
    return down == 0 && forward == 0 && head == Camera{head.x} && (!sweep || sweep_path.stays_on_baseline());
}

Camera drawn_viewpoint(const RenderSettings& settings, double time, float scale) {
    Camera camera = settings.viewpoint();
    if (settings.sweep) {
        camera = settings.sweep_path.at(settings.sweep_time.value_or(time), camera, settings.sweep_period,
                                        scale * settings.display.depth_strength);
    }
    const Camera& head = settings.head;
    if (head == Camera{}) return camera;
    return within_limits({camera.x + scale * head.x, camera.y + scale * head.y, camera.z + scale * head.z});
}

}  // namespace midview
