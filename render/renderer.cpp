#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/gl/context.hpp"
#include "core/trace/trace.hpp"
#include "render/display/test_card.hpp"

namespace midview {
namespace {

// The usual parallax between the outermost views, in per cent of their width: for a pair, and for a panel's view cone.
constexpr float kPairBudget = 3;
constexpr float kConeBudget = 10;
/// With a wider span, too much of the outer views would be seen by neither eye.
constexpr float kWidestFittedSpan = 2;

std::unique_ptr<Painter> make_painter(const Device& device, RendererKind kind) {
    if (kind == RendererKind::gl) return make_gl_painter(device);
    if (kind == RendererKind::cpu) return make_stage_painter(device, Device::cpu());
    return make_stage_painter(device, kind == RendererKind::cuda && !device.is_cuda() ? Device::cuda() : device);
}

/// Returns the span and convergence that spread the scene's depth over the budget, half before the screen and half
/// behind.
CameraRow fit_to_budget(DepthExtent depth, const ViewLayout& layout, const DisplaySettings& display) {
    const float usual = is_multi_view(display.kind) ? kConeBudget : kPairBudget;
    const float budget = (display.depth_budget > 0 ? display.depth_budget : usual) / 100 * float(layout.views.tile.x);
    const float parallax = std::max((depth.near - depth.far) * layout.scale, 1e-3f);
    return {.span = std::min(budget / parallax, kWidestFittedSpan), .convergence = (depth.near + depth.far) / 2};
}

CameraRow cameras_about(const Camera& camera, const Frame& frame, const ViewLayout& layout,
                        const RenderSettings& settings) {
    if (camera.y != 0 || camera.z != 0) throw Error("views can be drawn only on the line through the eyes");
    const DisplaySettings& display = settings.display;
    const CameraRow fitted = fits_depth(display)
                                 ? fit_to_budget(frame.depth_extent, layout, display)
                                 : CameraRow{.span = 1, .convergence = display.parallax_tag ? frame.convergence : 0};
    const float strength = fitted.span * display.depth_strength;
    // A fit scales the camera's distance from its resting position too, so that a sweep keeps to the budget.
    return {.middle = fits_depth(display) ? std::lerp(settings.position, camera.x, fitted.span) : camera.x,
            .span = display.reverse_views ? -strength : strength,
            .convergence = fitted.convergence + display.convergence};
}

}  // namespace

std::shared_ptr<const Picture> Renderer::draw(const Frame& frame, const Camera& camera, Synthesizer& synthesizer,
                                              const RenderSettings& settings) {
    const DisplaySettings& display = settings.display;
    const auto painter = painter_.get(settings.renderer, [&] { return make_painter(device_, settings.renderer); });
    const Panel panel =
        is_multi_view(display.kind) ? panel_.get(display, [&] { return find_panel(display); }) : Panel{};

    Drawing drawing;
    drawing.frame = frame;
    ViewLayout& layout = drawing.layout = lay_out(frame, display, panel);
    place_cameras(layout, cameras_about(camera, frame, layout, settings));
    // Half a level is added, so that rounding cannot make the painters decide differently.
    layout.views.occlusion_threshold = (float(settings.occlusion_threshold) + 0.5f) / 255;
    drawing.composition = composition_for(layout, frame.range, display, panel);

    drawing.sources = scaler_.scale(device_, frame, layout);
    drawing.plan = synthesizer.plan(drawing, settings);
    paint_on_device(drawing, settings);
    return painter->paint(drawing);
}

/// Paints on the device the views that the painter should not. CUDA paints quilts, because data-centre cards have
/// little raster hardware for so many fragments. RGB-D is painted here because the painter gets the depth in place of
/// the plan.
void Renderer::paint_on_device(Drawing& drawing, const RenderSettings& settings) {
    const DisplaySettings& display = settings.display;
    const glsl::Views& views = drawing.layout.views;
    const bool cuda_quilt = device_.is_cuda() && settings.renderer != RendererKind::cpu && is_multi_view(display.kind);
    if (display.test_card) {
        const std::shared_ptr<Image<Rgba>> card = painted_.take();
        paint_test_card(device_, views, *card);
        drawing.painted = {card, *card};
    } else if (cuda_quilt || display.kind == Display::rgbd) {
        const TraceScope scope(device_, "warp");
        paint_views(device_, drawing, drawing.painted.allocate(painted_, device_, glsl::to_size(views.picture)));
    }
    if (display.kind == Display::rgbd) {
        warp_depth(device_, SynthesisInputs(drawing.sources).disparity, views, depth_splats_,
                   drawing.depth.allocate(depths_, device_, stack_size(views)));
    }
}

void Renderer::finish() {
    if (const auto painter = painter_.last()) painter->finish();
}

std::string Renderer::description() const {
    const auto painter = painter_.last();
    return painter ? painter->description() : "";
}

}  // namespace midview
