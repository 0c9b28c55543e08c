#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/gl/context.hpp"
#include "core/trace/trace.hpp"
#include "render/display/depth_gauge.hpp"
#include "render/display/layout.hpp"
#include "render/display/test_card.hpp"
#include "render/paint/stages.hpp"
#include "render/synthesis/front_depth.hpp"
#include "render/synthesis/planner.hpp"

namespace midview {
namespace {

// Parallax between the outermost views, in percent of their width: what eyes bear in a pair, and a panel in its cone.
constexpr float kPairBudget = 3;
constexpr float kConeBudget = 10;
/// Beyond this, too much of the outer views would be seen by neither eye.
constexpr float kWidestFittedSpan = 2;

std::unique_ptr<Painter> make_painter(const Device& device, RendererKind kind) {
    if (kind == RendererKind::gl || (kind == RendererKind::automatic && gl::window_is_current())) {
        return make_gl_painter(device);
    }
    if (kind == RendererKind::cpu) return make_stage_painter(device, Device::cpu());
    return make_stage_painter(device, kind == RendererKind::cuda && !device.is_cuda() ? Device::cuda() : device);
}

/// The span and convergence that spread the scene's depth over the budget, half before the screen and half behind.
Cameras fit_to_budget(DepthExtent depth, const ViewLayout& layout, const DisplaySettings& display) {
    const float usual = is_multi_view(display.kind) ? kConeBudget : kPairBudget;
    const float budget = (display.depth_budget > 0 ? display.depth_budget : usual) / 100 * float(layout.views.tile.x);
    const float parallax = std::max((depth.near - depth.far) * layout.scale, 1e-3f);
    return {.span = std::min(budget / parallax, kWidestFittedSpan), .convergence = (depth.near + depth.far) / 2};
}

}  // namespace

struct Renderer::State {
    explicit State(Device on) : device(std::move(on)) {}

    void follow(const RenderSettings& settings) {
        if (!painter || painter_kind != settings.renderer) {
            painter = make_painter(device, settings.renderer);
            painter_kind = settings.renderer;
        }
        if (is_multi_view(settings.display.kind) && panel_settings != settings.display) {
            panel = find_panel(settings.display);
            panel_settings = settings.display;
        }
    }

    Cameras cameras_for(const Scene& scene, const RenderSettings& settings) {
        const DisplaySettings& display = settings.display;
        const Cameras fitted =
            fits_depth(display) ? fit_to_budget(gauge.measure(device, scene), layout, display) : Cameras{.span = 1};
        const float swung = drawn_position(settings, scene.time);
        strength = fitted.span * display.depth_strength;
        return {.middle = fits_depth(display) ? std::lerp(settings.position, swung, fitted.span) : swung,
                .span = display.reverse_views ? -strength : strength,
                .convergence = fitted.convergence + display.convergence};
    }

    /// A quilt is too many fragments for a card whose strength is computing, so the card paints it with CUDA.
    /// RGB-D is painted ahead too, because the painter is given the depth in place of the plan.
    ImageView<const Rgba> paint_ahead(const Drawing& planned, const DisplaySettings& display) {
        const bool cuda_quilt = device.is_cuda() && painter_kind != RendererKind::cpu && is_multi_view(display.kind);
        if (display.test_card) {
            paint_test_card(device, planned.views, painted);
        } else if (cuda_quilt || display.kind == Display::rgbd) {
            const TraceScope scope(device, "warp");
            paint_views(device, planned, painted);
        } else {
            return {};
        }
        return painted;
    }

    Device device;
    RendererKind painter_kind = RendererKind::automatic;
    std::unique_ptr<Painter> painter;
    std::optional<DisplaySettings> panel_settings;
    Panel panel;
    DepthGauge gauge;
    MaterialCache material;
    Planner planner;
    FrontDepth front_depth;
    Image<Rgba> painted;

    // Of the last picture.
    Size content;
    ViewLayout layout;
    Drawing drawing{};
    float strength = 1;
};

Renderer::Renderer(Device device) : state_(std::make_unique<State>(std::move(device))) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

const Picture& Renderer::draw(const Scene& scene, const RenderSettings& settings) {
    State& state = *state_;
    ViewLayout& layout = state.layout;
    Drawing drawing = state.drawing = {};  // Kept only once it is painted: a failure leaves nothing to point at.
    state.follow(settings);
    state.content = scene.content.size();
    layout = lay_out(scene, settings.display, state.panel);
    place_cameras(layout, state.cameras_for(scene, settings));
    // Half a level more, so that rounding cannot make the painters decide differently.
    layout.views.occlusion_threshold = (float(settings.occlusion_threshold) + 0.5f) / 255;

    drawing.views = layout.views;
    drawing.material =
        state.material.prepare(state.device, scene, layout.scaled, layout.first_row, layout.views.window.y);
    if (scene.view_disparity.empty()) {
        drawing.plan = state.planner.plan(state.device, drawing.material, drawing.views, settings.synthesis);
    }
    drawing.painted = state.paint_ahead(drawing, settings.display);
    if (settings.display.kind == Display::rgbd) {
        drawing.plan = state.front_depth.plan(state.device, drawing.material.disparity, drawing.views);
    }
    drawing.composition = composition_for(layout, scene.range, settings.display, state.panel);
    state.painter->paint(drawing);
    state.drawing = drawing;
    return *state.painter;
}

void Renderer::finish() {
    if (state_->painter) state_->painter->finish();
}

std::string Renderer::description() const {
    return state_->painter ? state_->painter->description() : "";
}

std::optional<float> Renderer::disparity_at(int x, int y) const {
    const Drawing& drawing = state_->drawing;
    const std::optional<ViewPixel> hit = view_pixel_at(drawing.views, drawing.composition, {x, y});
    if (!hit || drawing.material.doubled.empty()) return std::nullopt;
    const auto read = [&](auto image, glsl::ivec2 at) {
        return to_host(state_->device, image.crop({at.x, at.y, 1, 1}))(0, 0);
    };
    const Disparity disparity =
        drawing.plan.empty()
            ? read(drawing.material.view_disparity, hit->pixel + glsl::ivec2(drawing.views.crop, 0))
            : read(drawing.plan, glsl::view_number(drawing.views, hit->index).plan_corner + hit->pixel).first;
    if (disparity == kUnknownDisparity) return std::nullopt;
    return glsl::in_pixels(disparity) / state_->layout.scale;
}

std::optional<ViewBox> Renderer::box_in_scene(Rect part) const {
    using glsl::ivec2, glsl::vec2;
    const glsl::Views& views = state_->drawing.views;
    const std::optional<glsl::Composition>& composition = state_->drawing.composition;
    const ivec2 half = glsl::to_vector(part.size()) / 2;
    const std::optional<ViewPixel> hit = view_pixel_at(views, composition, ivec2(part.x, part.y) + half);
    if (!hit) return std::nullopt;

    const glsl::View view = glsl::view_number(views, hit->index);
    const bool stretched = composition && composition->method == glsl::kLenticular;
    const vec2 view_pixels = stretched ? vec2(views.tile) / vec2(composition->size) : vec2(1);
    const vec2 scene_pixels = vec2(glsl::to_vector(state_->content)) / vec2(glsl::to_vector(state_->layout.scaled));
    const vec2 middle = vec2(hit->pixel) + vec2(view.shift, state_->layout.first_row);
    const ivec2 corner = glm::round((middle - vec2(half) * view_pixels) * scene_pixels);
    const ivec2 size = glm::round(vec2(glsl::to_vector(part.size())) * view_pixels * scene_pixels);
    return ViewBox{{corner.x, corner.y, size.x, size.y}, view.position};
}

void Renderer::converge_on(float disparity, DisplaySettings& display) const {
    if (fits_depth(display)) {
        display.auto_depth = AutoDepth::off;
        display.depth_strength = std::min(state_->strength, kMaxDepthStrength);
    }
    display.convergence = std::clamp<float>(disparity, -kMaxDisparity, kMaxDisparity);
}

}  // namespace midview
