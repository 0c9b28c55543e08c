#include "render/renderer.hpp"

#include <algorithm>
#include <utility>

#include "core/gl/context.hpp"
#include "core/trace/trace.hpp"
#include "render/array_blend.hpp"
#include "render/display/test_card.hpp"

namespace midview {
namespace {

std::unique_ptr<Painter> make_painter(const Device& device, RendererKind kind) {
    if (kind == RendererKind::gl) return make_gl_painter(device);
    if (kind == RendererKind::cpu) return make_stage_painter(device, Device::cpu());
    return make_stage_painter(device, kind == RendererKind::cuda && !device.is_cuda() ? Device::cuda() : device);
}

bool is_same_pair(const Frame& one, const Frame& other) {
    return one.eye(Side::left).camera == other.eye(Side::left).camera;
}

/// Returns a part for each pair that has a share in some view, with the run of views from its first to its last.
std::vector<Drawing> parts_for(const std::vector<std::vector<CameraPairs::Share>>& views, const ViewLayout& whole) {
    std::vector<Drawing> parts;
    for (int view = 0; view < std::ssize(views); ++view) {
        for (const CameraPairs::Share& share : views[view]) {
            auto part =
                std::ranges::find_if(parts, [&](const Drawing& made) { return is_same_pair(made.frame, share.eyes); });
            if (part == parts.end()) {
                part = parts.emplace(parts.end());
                part->frame = share.eyes;
                part->first_view = view;
            }
            part->layout = stacked(whole, view + 1 - part->first_view);
        }
    }
    return parts;
}

ImageView<Rgba> window_of(ImageView<Rgba> picture, const glsl::Views& views, int index) {
    const glsl::ivec2 corner = glsl::view_number(views, index).corner;
    return picture.crop({corner.x, corner.y, views.window.x, views.window.y});
}

}  // namespace

std::shared_ptr<const Picture> Renderer::draw(const Frame& frame, Synthesizer& synthesizer,
                                              const RenderSettings& settings, ShotCrop& shot,
                                              const CameraPairs& array) {
    const DisplaySettings& display = settings.display;
    const auto painter = painter_.get(settings.renderer, [&] { return make_painter(device_, settings.renderer); });
    const Panel panel =
        is_multi_view(display.kind) ? panel_.get(display, [&] { return find_panel(display); }) : Panel{};
    auto [layout, cameras] =
        fitter_.fit(frame, settings, panel, array.near ? std::optional(array.margin) : std::nullopt, shot);
    cameras.middle.y *= array.height;

    Drawing drawing;
    drawing.frame = frame;
    drawing.layout = layout;
    if (array.near) {
        draw_from_array(drawing, cameras, array, synthesizer, settings);
    } else {
        plan(drawing, cameras, synthesizer, settings);
    }
    drawing.composition = composition_for(drawing.layout, drawing.frame.range, display, panel);
    paint_on_device(drawing, settings);
    return painter->paint(drawing);
}

/// Places the cameras of a drawing that has a frame and a layout, and plans its views.
void Renderer::plan(Drawing& drawing, const CameraRow& cameras, Synthesizer& synthesizer,
                    const RenderSettings& settings) {
    place_cameras(drawing.layout, cameras, drawing.frame);
    // Half a level is added, so that rounding cannot make the painters decide differently.
    drawing.layout.views.occlusion_threshold = (float(settings.occlusion_threshold) + 0.5f) / 255;
    drawing.sources = scaler_.scale(device_, drawing.frame, drawing.layout);
    drawing.plan = synthesizer.plan(drawing, settings);
}

/// The device paints each pair's views, and blends them.
void Renderer::draw_from_array(Drawing& drawing, const CameraRow& cameras, const CameraPairs& array,
                               Synthesizer& synthesizer, const RenderSettings& settings) {
    const glsl::Views& views = drawing.layout.views;
    std::vector<std::vector<CameraPairs::Share>> shares(views.count);
    for (int view = 0; view < views.count; ++view) shares[view] = array.near(cameras.part(view, 1, views.count).middle);
    std::vector<Drawing> parts = parts_for(shares, drawing.layout);
    drawing.frame = shares[(views.count - 1) / 2].front().eyes;

    for (Drawing& part : parts) {
        plan(part, cameras.part(part.first_view, part.layout.views.count, views.count), synthesizer, settings);
        const TraceScope scope(device_, "warp");
        paint_views(device_, part,
                    part.painted.allocate(painted_parts_, device_, glsl::to_size(part.layout.views.picture)));
    }
    const TraceScope scope(device_, "blend");
    for (Drawing& part : parts) part.painted = blend_neighbours(device_, part, painted_parts_);
    const ImageView<Rgba> picture = drawing.painted.allocate(painted_, device_, glsl::to_size(views.picture));
    device_.fill_bytes(picture.data, 0, picture.size().area() * sizeof(Rgba));
    for (int view = 0; view < views.count; ++view) {
        std::vector<ViewShare> blended;
        for (const auto& [eyes, weight] : shares[view]) {
            const Drawing& part = *std::ranges::find_if(
                parts, [&eyes = eyes](const Drawing& made) { return is_same_pair(made.frame, eyes); });
            blended.push_back(
                {part.painted.crop({0, (view - part.first_view) * views.window.y, views.window.x, views.window.y}),
                 weight});
        }
        blend_view(device_, blended, window_of(picture, views, view));
    }
    place_cameras(drawing.layout, cameras, drawing.frame);
    drawing.plan = parts.front().plan;
    drawing.parts = std::move(parts);
}

/// Paints on the device the views that the painter should not. CUDA paints and composes quilts, because data-centre
/// cards have little raster hardware for so many fragments. RGB-D is painted here because the painter gets the depth in
/// place of the plan.
void Renderer::paint_on_device(Drawing& drawing, const RenderSettings& settings) {
    const DisplaySettings& display = settings.display;
    const glsl::Views& views = drawing.layout.views;
    const bool cuda_quilt = device_.is_cuda() && settings.renderer != RendererKind::cpu && is_multi_view(display.kind);
    if (display.test_card) {
        const std::shared_ptr<Image<Rgba>> card = painted_.take();
        paint_test_card(device_, views, *card);
        drawing.painted = {card, *card};
    } else if (drawing.painted.empty() && (cuda_quilt || display.kind == Display::rgbd)) {
        const TraceScope scope(device_, "warp");
        paint_views(device_, drawing, drawing.painted.allocate(painted_, device_, glsl::to_size(views.picture)));
    }
    if (cuda_quilt && drawing.composition) compose_views(device_, drawing, composed_);
    if (display.kind == Display::rgbd) {
        const Drawing& planned = drawing.part_with(0);
        warp_depth(device_, SynthesisInputs(planned.sources).disparity, planned.layout.views,
                   depth_splats_.resize(device_, stack_size(planned.layout.views)),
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
