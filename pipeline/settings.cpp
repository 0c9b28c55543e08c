#include "pipeline/settings.hpp"

#include "core/error.hpp"

namespace midview {

// Every struct's defaults are those of `balanced`.
void Settings::apply(Preset chosen) {
    preset = chosen;
    stereo = {};
    render.synthesis = RenderSettings{}.synthesis;
    switch (chosen) {
        case Preset::paper:
            stereo.matcher = MatcherKind::local;
            stereo.cost = Cost::colour;
            stereo.reference = Reference::view;
            stereo.subpixel = false;
            stereo.local.window = {25, 25};
            stereo.local.window_shape = WindowShape::weighted;
            stereo.refine.enabled = false;
            stereo.stabiliser.steadiness = 0;
            render.synthesis = Synthesis::quick;
            break;
        case Preset::fast:
            stereo.matcher = MatcherKind::local;
            // So 1080p is matched at half size, where the window spans as much of the scene.
            stereo.volume_limit = 100;
            stereo.refine.fill_directions = 4;
            stereo.refine.median_radius = 0;
            stereo.stabiliser.steadiness = 0;
            render.synthesis = Synthesis::quick;
            break;
        case Preset::balanced:
            break;
        case Preset::best:
            stereo.refine.fill_directions = 16;
            render.synthesis = Synthesis::thorough;
            break;
    }
}

void Settings::declare(Parameters& parameters) {
    parameters.group("Preset");
    parameters.choice(
        "preset", {"paper", "fast", "balanced", "best"}, [this] { return std::size_t(preset); },
        [this](std::size_t index) { apply(Preset(index)); }, "The classic chain, or a trade between speed and quality");
    source.declare(parameters);
    render.declare(parameters);
    rig.declare(parameters);
    stereo.declare(parameters);
    backend.declare(parameters);
}

ResolvedSettings resolve(Settings settings, Destination destination) {
    StereoSettings& stereo = settings.stereo;
    RenderSettings& render = settings.render;
    stereo.sgm.check();

    stereo.local_on_gl = settings.backend.backend == Backend::gl;
    if (stereo.local_on_gl && stereo.matcher != MatcherKind::local) {
        throw UsageError("--backend gl runs the local matcher only; add --preset fast or --preset paper");
    }
    if (render.renderer == RendererKind::automatic && (stereo.local_on_gl || destination == Destination::window)) {
        render.renderer = RendererKind::gl;
    }

    // Only the local matcher can match in a new view, and only for a single view whose place does not depend on depth.
    const bool one_fixed_view = render.display.kind == Display::view && !fits_depth(render.display);
    if (stereo.reference == Reference::view && !(stereo.matcher == MatcherKind::local && one_fixed_view)) {
        stereo.reference = Reference::both;
    }
    return ResolvedSettings(std::move(settings));
}

}  // namespace midview
