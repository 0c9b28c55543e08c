#include "render/classic/classic_synthesizer.hpp"

#include "render/paint/warp_and_fill.hpp"

namespace midview {
namespace {

struct ClassicShaders {
    using Entry = Disparity;

    MIDVIEW_HD static glsl::vec4 warp(const auto&... arguments) { return glsl::classic_warp(arguments...); }
    MIDVIEW_HD static glsl::vec4 fill(const auto&... arguments) { return glsl::classic_fill(arguments...); }
};

constexpr Passes kClassicPasses{"classic/warp.frag", "classic/fill.frag", gl::Format::r16i,
                                warp_and_fill<ClassicShaders>};

}  // namespace

Plan ClassicSynthesizer::plan(const Drawing& drawing, const RenderSettings& /*settings*/) {
    const glsl::Views& views = drawing.layout.views;
    const SourceView matched{.camera = {.x = views.first_position},
                             .disparity = match_(drawing.frame, views.first_position)};
    return {kClassicPasses, scale_to_views(device_, matched.disparity, drawing.layout, scaled_maps_), matched,
            int(views.crop)};
}

}  // namespace midview
