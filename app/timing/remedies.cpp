#include "app/timing/remedies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

/// Returns the preset that `auto` chose, if the mark tells it. Exports and the window word that differently.
std::optional<Preset> chosen_preset(std::string_view mark) {
    for (const Preset preset : {Preset::balanced, Preset::best}) {
        for (const char* start : {"preset auto chose ", "auto: "}) {
            if (mark.starts_with(std::string(start) + name_of(preset))) return preset;
        }
    }
    return std::nullopt;
}

void apply_mark(std::string_view mark, const Parameters& parameters) {
    const std::string_view separator = trace_name::kSetTo;
    const std::size_t at = mark.find(separator);
    const Parameter* parameter = at == mark.npos ? nullptr : parameters.find(mark.substr(0, at));
    // A text may name a file, which assigning it would open.
    if (!parameter || parameter->kind == Parameter::Kind::text || parameter->kind == Parameter::Kind::list) return;
    try {
        parameter->assign(mark.substr(at + separator.size()));
    } catch (const UsageError&) {
        // A later release may have recorded a value that this one lacks.
    }
}

struct Remedy {
    std::vector<std::string_view> stages;
    bool applies;
    std::string text;
};

std::vector<Remedy> all_remedies(const Settings& settings) {
    const StereoSettings& stereo = settings.stereo;
    const Synthesis synthesis = settings.render.synthesis;
    const bool network_refines = stereo.refine.kind == Refinement::learned;
    const bool many_views = is_multi_view(settings.render.display.kind);
    const std::vector<std::string_view> matching{"match", "local match", "local match in OpenGL", "belief propagation",
                                                 "neighbour"};
    const std::vector<std::string_view> planning{"project", "plan", "warp", "fill", "blend"};
    const std::vector<std::string_view> drawing{"project", "plan", "warp", "fill", "blend", "resample", "compose"};
    return {
        {matching, stereo.matcher == MatcherKind::bp, "--matcher sgm"},
        {matching, stereo.matcher == MatcherKind::sgm && stereo.sgm.paths > 4, "--paths 4"},
        {matching, true, "a narrower --range"},
        {matching, stereo.matcher != MatcherKind::local, "--preset fast"},
        {{"refine"}, network_refines, "--refinement rules"},
        {{"refine"}, !network_refines && stereo.refine.median_radius > 0, "--median-radius 0"},
        {{"match", "local match", "local match in OpenGL", "belief propagation", "neighbour", "refine"},
         stereo.volume_limit > 1,
         "a lower --volume-limit, to match at half size"},
        {{"enlarge"}, true, "a smaller input"},
        {{"stabilise", "track"}, true, "--steadiness 0"},
        {{"rig", "features", "survey", "focus"},
         true,
         "values in place of auto for --range, --align and --colour-match"},
        {planning, synthesis == Synthesis::learned || synthesis == Synthesis::thorough, "--synthesis careful"},
        {planning, synthesis != Synthesis::quick, "--synthesis quick"},
        {drawing, many_views, "fewer --views"},
        {drawing, many_views, "a smaller --quilt-size"},
        {drawing, !many_views, "a smaller --display-size"},
        {{"upload", "decode"}, true, "--decoder nvdec on an NVIDIA card"},
        {{"upload", "decode"}, true, "a smaller input"},
        {{"encode", "record", "send"}, true, "--encoder nvenc on an NVIDIA card"},
        {{"encode"}, true, "a faster preset in --encoder-options"},
        {{"encode", "record", "send", "interop", "other"}, true, "a smaller --display-size"},
        {{"encode"}, true, "a faster disk or reader"},
        {{"window"}, true, "--no-controls"},
        {{"window"}, true, "a smaller --window-size"},
        {{"other"}, true, "in the window, a smaller --window-size"},
        {{"layers"}, true, "--show picture"},
        {{"truth"}, true, "playing without --truth"},
        {{"measure", "other"}, true, "closing other programs that use the processor or the card"},
    };
}

}  // namespace

void trace_settings(Settings settings) {
    Settings preset;
    preset.apply(settings.preset);
    preset.render.display.choose_comfortable_defaults();
    Parameters chosen, usual;
    settings.declare(chosen);
    preset.declare(usual);
    for (const Parameter& parameter : chosen.all()) {
        const std::string text = parameter.text();
        if (parameter.name == "preset" || (parameter.is_saved() && text != usual.find(parameter.name)->text()))
            trace_mark(parameter.name + trace_name::kSetTo + without_password(text));
    }
}

Settings settings_at(const TraceSummary& trace, std::size_t frame) {
    Settings settings;
    Parameters parameters;
    settings.declare(parameters);
    Settings chosen;
    for (std::size_t index = 0; index <= frame; ++index) {
        for (const std::string& mark : trace.frames()[index].marks) {
            if (const std::optional<Preset> preset = chosen_preset(mark)) chosen.apply(*preset);
            apply_mark(mark, parameters);
        }
    }
    if (settings.stereo.refine.kind == Refinement::automatic) settings.stereo.refine.kind = chosen.stereo.refine.kind;
    if (settings.render.synthesis == Synthesis::automatic) settings.render.synthesis = chosen.render.synthesis;
    return settings;
}

std::vector<std::string> remedies_for(std::string_view stage, const Settings& settings) {
    const std::string_view name = stage.substr(stage.find('/') + 1);
    // A stage's name tells the matcher even in a trace that holds no settings.
    Settings known = settings;
    if (name.starts_with("local match")) known.stereo.matcher = MatcherKind::local;
    if (name == "belief propagation") known.stereo.matcher = MatcherKind::bp;
    std::vector<std::string> texts;
    for (const Remedy& remedy : all_remedies(known)) {
        if (remedy.applies && std::ranges::count(remedy.stages, name) > 0) texts.push_back(remedy.text);
    }
    if (texts.empty()) texts.emplace_back(settings.preset == Preset::fast ? "a smaller input" : "--preset fast");
    return texts;
}

}  // namespace midview
