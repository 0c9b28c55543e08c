#include "app/window/pictures.hpp"

#include <cmath>

#include "core/trace.hpp"

namespace midview {
namespace {

constexpr const char* kNoConfidence = "These settings match in the new view alone, which gives no confidence.";

Rect whole(Size size) {
    return {0, 0, size.width, size.height};
}

template <class T>
std::optional<T> read_pixel(const Device& device, ImageView<const T> image, int x, int y) {
    if (!image.contains(x, y)) return std::nullopt;
    return to_host(device, image.crop({x, y, 1, 1}))(0, 0);
}

}  // namespace

void Pictures::Lane::process(const Pipeline::Frame& frame, const Settings& settings, const Truth* truth) {
    pipeline.settings() = settings;
    picture = &pipeline.process(frame);
    psnr.reset();
    if (!truth) return;
    const TraceScope scope("measure");
    psnr = meter.measure(*picture, truth->view());
}

TextureView Pictures::Lane::texture(Layer layer, std::int64_t frame_index) {
    switch (layer) {
        case Layer::picture:
            return {picture->texture(), picture->size()};
        case Layer::occlusions:
            return {picture->occlusion_texture(), picture->size()};
        case Layer::error:
            return psnr ? meter.error_map() : TextureView{};
        default:
            return layers.texture(layer, pipeline, frame_index);
    }
}

Pictures::Pictures(const Device& device, const Settings& settings) : current_(device, settings) {}

void Pictures::make(const PictureRequest& request, const SourceInfo& source, Truth& truth) {
    request_ = request;
    set_ = {};
    PictureSet made;
    const StereoFrame& frame = *request.frame;
    if (request.measure) {
        const TraceScope scope("truth");
        made.no_truth = truth.find(frame, source, request.settings.render);
    }
    const Truth* known = request.measure && made.no_truth.empty() ? &truth : nullptr;

    current_.process(request.frame, request.settings, known);
    made.psnr = current_.psnr;
    if (made.psnr) trace_counter("PSNR dB", std::min(*made.psnr, 100.0));
    made.picture = current_.texture(Layer::picture, frame.index);
    made.shown = current_.texture(request.layer, frame.index);
    if (request.previews) {
        made.disparity = current_.texture(Layer::disparity, frame.index);
        made.occlusions = current_.texture(Layer::occlusions, frame.index);
    }
    if (!made.shown) made.absence = request.layer == Layer::error ? made.no_truth : kNoConfidence;

    if (request.held) {
        if (!held_) held_ = std::make_unique<Lane>(current_.pipeline.device(), *request.held);
        held_->process(request.frame, *request.held, known);
        made.held_psnr = held_->psnr;
        if (made.shown) made.shown = wipe(held_->texture(request.layer, frame.index), made.shown);
    } else {
        held_.reset();
    }
    set_ = std::move(made);
}

TextureView Pictures::wipe(TextureView left, TextureView right) {
    const Rect all = whole(right.size);
    const int column = wipe_column(all.width);
    wiped_.bind(right.size);
    clear_framebuffer();
    blitter_.draw(left, centred(left.size, all, 1), {0, 0, column, all.height});
    blitter_.draw(right, {}, {column, 0, all.width - column, all.height});
    return wiped_.view();
}

void Pictures::read_shown(ImageView<Rgb> to) {
    // Drawn, not copied: a mask is a swizzled view of the picture, and only a shader sees it as grey.
    copied_.bind(set_.shown.size);
    blitter_.draw(set_.shown, {}, whole(set_.shown.size));
    copied_.read(to);
}

std::optional<PointInScene> Pictures::probe(int x, int y) {
    if (!set_.shown) return std::nullopt;
    Pipeline& pipeline = held_ && x < wipe_column(set_.shown.size.width) ? held_->pipeline : current_.pipeline;
    const Scene& scene = pipeline.scene();
    const RenderSettings& render = request_.settings.render;
    const Layer layer = request_.layer;
    const bool right = layer == Layer::right_eye;

    std::optional<float> disparity;
    if (layer == Layer::picture || layer == Layer::occlusions || layer == Layer::error) {
        disparity = pipeline.renderer().disparity_at(x, y);
        if (!disparity) return std::nullopt;
        if (!shows_plain_view(render.display, scene.frame)) return PointInScene{*disparity, {}};
        // The confidence is that of the left eye's pixel which this one shows.
        x += int(std::lround(drawn_position(render, scene.time) * *disparity)) - scene.content.x;
        y -= scene.content.y;
    } else {
        const ImageView<const Disparity> map =
            layer == Layer::disparity ? shown_map(scene) : (right ? scene.disparity.right : scene.disparity.left);
        const std::optional<Disparity> value = read_pixel(pipeline.device(), map, x, y);
        if (value.value_or(kUnknownDisparity) == kUnknownDisparity) return std::nullopt;
        disparity = float(*value) / kSubpixels;
    }
    const EyePair<Confidence>& maps = scene.disparity.confidence;
    const std::optional<Confidence> confidence = read_pixel(pipeline.device(), right ? maps.right : maps.left, x, y);
    return PointInScene{*disparity, confidence ? std::optional(float(*confidence) / 255) : std::nullopt};
}

}  // namespace midview
