#include "render/renderer.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/trace.hpp"
#include "render/gl/context.hpp"
#include "render/paint/painter.hpp"
#include "render/synthesis/planner.hpp"

namespace midview {
namespace {

std::unique_ptr<Painter> make_painter(const Device& device, RendererKind kind) {
    if (kind == RendererKind::gl || (kind == RendererKind::automatic && gl::window_is_current())) {
        return make_gl_painter(device);
    }
    if (kind == RendererKind::cpu) return make_stage_painter(device, Device::cpu());
    return make_stage_painter(device, kind == RendererKind::cuda && !device.is_cuda() ? Device::cuda() : device);
}

}  // namespace

struct Renderer::State {
    explicit State(Device on) : device(std::move(on)) {}

    Device device;
    MaterialCache material;
    Planner planner;
    RendererKind kind = RendererKind::automatic;
    std::unique_ptr<Painter> painter;
};

Renderer::Renderer(Device device) : state_(std::make_unique<State>(std::move(device))) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

const Picture& Renderer::draw(const Scene& scene, const RenderSettings& settings) {
    State& state = *state_;
    if (!state.painter || state.kind != settings.renderer) {
        state.painter = make_painter(state.device, settings.renderer);
        state.kind = settings.renderer;
    }
    const Size size = scene.pair.size();
    const glsl::ivec2 frame(scene.frame.width, scene.frame.height);
    Drawing drawing;
    drawing.views = {frame,
                     {1, 1},
                     frame,
                     {scene.content.x, scene.content.y},
                     {size.width, size.height},
                     1.0f / glsl::vec2(2 * size.width, size.height),
                     size.width,
                     1,
                     0,
                     drawn_position(settings, scene.time),
                     0,
                     0,
                     0,
                     (float(settings.occlusion_threshold) + 0.5f) / 255};
    drawing.material = state.material.prepare(state.device, scene, size, 0, size.height);
    if (scene.view_disparity.empty()) {
        drawing.plan = state.planner.plan(state.device, drawing.material, drawing.views, settings.synthesis);
    }
    state.painter->paint(drawing);
    return *state.painter;
}

void Renderer::finish() {
    if (state_->painter) state_->painter->finish();
}

std::string Renderer::description() const {
    return state_->painter ? state_->painter->description() : "";
}

}  // namespace midview
