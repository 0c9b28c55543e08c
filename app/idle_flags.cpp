#include "app/idle_flags.hpp"

#include <algorithm>

#include "app/export/page/page_file.hpp"
#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/read/source.hpp"
#include "media/write/sink.hpp"
#include "pipeline/settings.hpp"
#include "render/comfort.hpp"

namespace midview {

using namespace prerequisite;

Lacking& Lacking::unless(bool met, const Prerequisite& prerequisite) {
    if (!met) names_.push_back(prerequisite.name);
    return *this;
}

Lacking& Lacking::in_input(const SourceInfo& source) {
    const bool camera = source.name.starts_with("camera:");
    const bool video = source.video || source.live;
    const bool array = source.layout == "cameras" || source.layout == "quilt";
    return unless(!video && !source.demo, kStills)
        .unless(video, kVideo)
        .unless(camera, kCamera)
        .unless(source.demo != nullptr, kDemo)
        .unless(source.layout != "pair" && !array, kPackedEyes)
        .unless(array, kArray)
        .unless(source.layout == "rgbd", kDepthMap)
        .unless(source.layout != "rgbd", kMatching)
        .unless(source.layout == "pair", kSeparateEyes)
        .unless(source.spherical, kSphericalEyes)
        .unless(!source.still, kMovingInput);
}

Lacking& Lacking::in_output(const std::string& path, bool animate) {
    constexpr std::array kLossless = {".png", ".tif", ".tiff", ".bmp", ".ppm", ".pgm", ".pfm", ".ply", ".flo", ".gif"};
    const OutputKind kind = output_kind(path, animate);
    const bool animated_png = kind == OutputKind::animation && extension_of(path) == ".png";
    return unless(kind == OutputKind::video || kind == OutputKind::pipe || kind == OutputKind::stream, kVideoOutput)
        .unless(kind == OutputKind::pipe, kPipeOutput)
        .unless(output_kind(path, true) == OutputKind::animation, kAnimationOutput)
        .unless(is_page_name(path), kPageOutput)
        .unless(animated_png || std::ranges::count(kLossless, extension_of(path)) == 0, kLossyOutput);
}

Lacking& Lacking::in_settings(const ResolvedSettings& settings, bool draws) {
    const RenderSettings& render = settings.render;
    const RefineSettings& refine = settings.stereo.refine;
    const bool matches = settings.source.disparity_files.empty();
    const bool view_net = draws && render.synthesis == Synthesis::learned;
    return unless(draws, kDrawing)
        .unless(matches, kMatching)
        .unless(settings.stereo.reference != Reference::view || !draws || !matches || view_net, kEyeMaps)
        .unless(view_net || (matches && refine.enabled && refine.kind == Refinement::learned), kNetwork)
        .unless(fits_depth(render.display) || fits_for_comfort(render) || !lacks(kDepthMap), kDepthFit)
        .unless(render.sweep || has_several_views(render.display.kind), kSeveralViewpoints);
}

bool Lacking::lacks(const Prerequisite& prerequisite) const {
    return std::ranges::count(names_, prerequisite.name) > 0;
}

const Prerequisite* Lacking::first_for(const Parameter& parameter) const {
    const auto lacking = std::ranges::find_if(parameter.prerequisites, [&](const Prerequisite& needed) {
        return needed.is_met ? !needed.is_met() : lacks(needed);
    });
    return lacking == parameter.prerequisites.end() ? nullptr : &*lacking;
}

void IdleFlags::report(const Lacking& lacking) {
    std::erase_if(unreported_, [&](const Parameter* flag) {
        const Prerequisite* needed = lacking.first_for(*flag);
        if (needed) warn("--{} has no effect without {}", flag->name, needed->name);
        return needed != nullptr;
    });
}

}  // namespace midview
