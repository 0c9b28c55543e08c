#include "pipeline/settings.hpp"

#include <array>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/prerequisites.hpp"
#include "core/trace/trace.hpp"
#include "render/comfort.hpp"

namespace midview {
namespace {

constexpr std::array kPresetNames = {"paper", "fast", "balanced", "best", "auto"};

/// Without CUDA, `auto` runs the networks on eyes of up to this many pixels: 2 megapixels, which holds 1920x1080.
constexpr std::size_t kMostPixelsOnCpu = 1 << 21;

/// An option of the rules selects them when it is assigned. Its value counts too, because a file that was saved under
/// `auto` and then edited leaves the methods open in so many words.
bool asks_for_rules(const Settings& settings) {
    const RefineSettings& refine = settings.stereo.refine;
    const RefineSettings untouched{.enabled = refine.enabled, .kind = refine.kind, .weights = refine.weights};
    const Synthesis synthesis = settings.render.synthesis;
    return refine.kind == Refinement::rules || refine != untouched || settings.stereo.reference == Reference::view ||
           (synthesis != Synthesis::automatic && synthesis != Synthesis::learned) ||
           settings.render.occlusion_threshold != RenderSettings{}.occlusion_threshold;
}

}  // namespace

const char* name_of(Preset preset) {
    return kPresetNames.at(std::size_t(preset));
}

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
            stereo.refine.median_radius = 0;
            stereo.stabiliser.steadiness = 0;
            render.synthesis = Synthesis::quick;
            break;
        case Preset::balanced:
            break;
        case Preset::best:
            stereo.refine.kind = Refinement::learned;
            stereo.refine.fill_directions = 16;  // For when another option selects the rules.
            render.synthesis = Synthesis::learned;
            break;
        case Preset::automatic:
            stereo.refine.kind = Refinement::automatic;
            render.synthesis = Synthesis::automatic;
            break;
    }
}

void Settings::declare(Parameters& parameters) {
    parameters.group("Preset");
    parameters.choice(
        "preset", {kPresetNames.begin(), kPresetNames.end()}, [this] { return std::size_t(preset); },
        [this](std::size_t index) { apply(Preset(index)); },
        "The classic chain, or a trade between speed and quality; auto is best where that is quick, and else balanced");
    source.declare(parameters);
    parameters.needing(prerequisite::kDrawing, [&] { render.declare(parameters); });
    rig.declare(parameters);
    parameters.needing(prerequisite::kMatching, [&] { stereo.declare(parameters); });
    parameters.group("Networks");
    parameters.text("weights", stereo.refine.weights, "FILE", "Weights for the networks, in place of the built-in ones")
        .needs(prerequisite::kNetwork);
    backend.declare(parameters);
}

PresetChoice choose_preset(const Settings& settings, const Workload& workload) {
    if (settings.preset != Preset::automatic) return {settings.preset};
    if (asks_for_rules(settings)) return {Preset::balanced, "an option or a settings file asks for the rules"};
    if (workload.draft) return {Preset::balanced, "the picture moves on a slow device"};
    if (workload.on_cuda) return {Preset::best, "CUDA computes"};
    if (!workload.still) return {Preset::balanced, "the CPU computes moving pictures"};
    if (is_multi_view(settings.render.display.kind)) return {Preset::balanced, "the CPU computes many views"};
    if (workload.eye.area() > kMostPixelsOnCpu) return {Preset::balanced, "the CPU computes over 2 megapixels"};
    return {Preset::best, "the CPU computes a still of up to 2 megapixels"};
}

Settings with_chosen_preset(Settings settings, const Workload& workload) {
    Settings chosen;
    chosen.apply(choose_preset(settings, workload).preset);
    settings.preset = chosen.preset;
    if (settings.stereo.refine.kind == Refinement::automatic) settings.stereo.refine.kind = chosen.stereo.refine.kind;
    if (settings.render.synthesis == Synthesis::automatic) settings.render.synthesis = chosen.render.synthesis;
    return settings;
}

bool uses_networks(const Settings& settings) {
    const RefineSettings& refine = settings.stereo.refine;
    return (refine.enabled && refine.kind == Refinement::learned) || settings.render.synthesis == Synthesis::learned;
}

void PresetAnnouncer::announce(const Settings& settings, const Workload& workload) {
    if (settings.preset != Preset::automatic) return last_line_.clear();
    const auto [preset, reason] = choose_preset(settings, workload);
    const std::string line = fmt::format("preset auto chose {}, since {}", name_of(preset), reason);
    if (std::exchange(last_line_, line) == line) return;
    notice("{}", line);
    trace_mark(line);
}

ResolvedSettings resolve(Settings settings, const Workload& workload) {
    settings = with_chosen_preset(std::move(settings), workload);
    StereoSettings& stereo = settings.stereo;
    RenderSettings& render = settings.render;
    stereo.sgm.check();

    stereo.local_on_gl = settings.backend.backend == Backend::gl;
    if (stereo.local_on_gl && stereo.matcher != MatcherKind::local) {
        throw UsageError("--backend gl runs the local matcher only; add --preset fast or --preset paper");
    }
    if (render.renderer == RendererKind::automatic &&
        (stereo.local_on_gl || workload.destination == Destination::window)) {
        render.renderer = RendererKind::gl;
    }

    // Only the local matcher can match in a new view, and only for a single view whose place does not depend on depth.
    // Where it can, `auto` leaves the classic chain as it is.
    if (stereo.reference == Reference::view) {
        RenderSettings classic = render;
        if (classic.display.auto_depth == AutoDepth::automatic) classic.display.auto_depth = AutoDepth::multi_view;
        if (classic.display.edges == Edges::automatic) classic.display.edges = Edges::fill;
        if (stereo.matcher == MatcherKind::local && render.display.kind == Display::view &&
            !needs_depth_extent(classic)) {
            render = classic;
        } else {
            stereo.reference = Reference::both;
        }
    }
    return ResolvedSettings(std::move(settings));
}

}  // namespace midview
