#include "app/window/pictures/pictures.hpp"

#include <cmath>
#include <utility>

#include "app/evaluate/scores.hpp"
#include "core/trace/trace.hpp"

namespace midview {
namespace {

constexpr const char* kNoConfidence = "These settings match in the new view alone, which gives no confidence.";
constexpr const char* kNoTruthOfCutOut = "A cut-out cannot be held against the truth.";

template <class T>
std::optional<T> read_pixel(const Device& device, ImageView<const T> image, int x, int y) {
    if (!image.contains(x, y)) return std::nullopt;
    return to_host(device, image.crop({x, y, 1, 1}))(0, 0);
}

TextureView upload(ImageView<const Rgba> pixels, gl::Texture& texture) {
    if (texture.size() != pixels.size()) texture = gl::Texture(pixels.size(), gl::Format::rgba8);
    texture.upload(pixels.data, pixels.stride);
    return {texture.name(), texture.size()};
}

/// Adds a score to the trace, under the first name or, if it is the stand-in, the second.
void trace_score(const Figures& figures, const char* name, const char* stand_in_name) {
    if (figures.psnr) trace_counter(figures.is_stand_in ? stand_in_name : name, std::min(*figures.psnr, 100.0));
}

}  // namespace

Figures Pictures::Layers::measure(const Rendering& rendering, const std::optional<TrueView>& truth) {
    error.reset();
    Figures figures{.psnr = std::nullopt, .milliseconds = rendering.milliseconds};
    if (!truth) return figures;
    const TraceScope scope("measure");
    const Frame& frame = rendering.frame;
    if (truth->pixels.size() == rendering.picture->size()) {  // The sides of A/B may differ in size.
        error = meter.measure(*rendering.picture, truth->pixels);
        figures.psnr = error->psnr;
    } else if (frame.has_two_cameras() && !frame.maps().left.empty()) {
        figures.psnr = stand_in.get(frame.revisions(), [&] { return stand_in_psnr(device, frame); });
        figures.is_stand_in = true;
    }
    return figures;
}

TextureView Pictures::Layers::texture(const Rendering& rendering, Layer layer, std::int64_t frame_index) {
    const Picture& picture = *rendering.picture;
    switch (layer) {
        case Layer::picture:
            return {picture.texture(), picture.size()};
        case Layer::occlusions:
            return {picture.occlusion_texture(), picture.size()};
        case Layer::error:
            return error ? upload(error->map, error_texture) : TextureView{};
        default:
            return painter.texture(layer, is_an_eye(layer) ? picture.frame() : rendering.frame, picture.reference(),
                                   rendering.tracks, frame_index);
    }
}

Pictures::Pictures(const Device& device) : device_(device) {
    release_buffers();
}

void Pictures::release_buffers() {
    set_ = {};
    wiped_ = {};
    copied_ = {};
    difference_ = {};
    rendered_ = {};
    held_.reset();
    current_.reset();
    background_.reset();
    pipelines_.reset();
    pipelines_ = std::make_unique<Pipelines>(device_);
    background_ = std::make_unique<BackgroundPipelines>();
    current_ = std::make_unique<Layers>(device_);
}

void Pictures::pursue(const PictureRequest& wanted) {
    background_->pursue(wanted.in_background && wanted.rendered() != request_.rendered() ? &wanted : nullptr);
}

PictureRequest Pictures::showable(PictureRequest wanted) const {
    if (!wanted.in_background) return wanted;
    const RenderRequest* finished = background_->finished();
    static_cast<RenderRequest&>(wanted) = finished ? *finished : request_.rendered();
    return wanted.frame ? wanted : request_;
}

void Pictures::make(const PictureRequest& wanted, const SourceInfo& source, GroundTruth& truth) {
    const PictureRequest before = std::exchange(request_, showable(wanted));
    set_ = {};
    if (request_.rendered() != before.rendered() || !(picture() || wanted.in_background)) render();
    if (failure_) std::rethrow_exception(failure_);
    if (picture()) set_ = make_textures(source, truth);
}

void Pictures::render() {
    rendered_ = {};  // Lets the pipelines reuse their buffers.
    failure_ = nullptr;
    try {
        if (request_.in_background) {
            // What the window's own pipelines remember of a shot is wrong once frames have passed them by.
            if (request_.frame != foreground_frame_) pipelines_ = std::make_unique<Pipelines>(device_);
            rendered_ = background_->take();
        } else {
            if (!request_.held) pipelines_->release_held();
            foreground_frame_ = request_.frame;
            rendered_ = pipelines_->render(request_);
        }
    } catch (...) {
        failure_ = std::current_exception();
    }
}

PictureSet Pictures::make_textures(const SourceInfo& source, GroundTruth& truth) {
    const DecodedFrame& frame = *request_.frame;
    std::optional<TrueView> known;
    if (request_.measure) {
        const TraceScope scope("truth");
        try {
            known = request_.cut_box ? TrueView{{}, kNoTruthOfCutOut}
                                     : truth.find(frame, source, request_.settings.render, picture()->size());
        } catch (const Error& damage) {  // The picture is shown even if its true view cannot be read.
            known = TrueView{{}, fmt::format("The true view is damaged: {}.", damage.what())};
        }
    }
    PictureSet made;
    if (known) made.no_truth = known->absence;
    if (request_.cut_box) made.cut_out_disparity = rendered_.current.cut_out->disparity;
    made.figures = current_->measure(rendered_.current, known);
    trace_score(made.figures, "PSNR dB", "stand-in dB");

    const auto texture = [&](Layer layer) { return current_->texture(rendered_.current, layer, frame.index); };
    made.picture = texture(Layer::picture);
    made.shown = texture(request_.layer);
    if (request_.previews) {
        made.disparity = texture(Layer::disparity);
        made.occlusions = texture(Layer::occlusions);
    }
    if (!made.shown) made.absence = request_.layer == Layer::error ? made.no_truth : kNoConfidence;

    if (request_.held) {
        if (!held_) held_ = std::make_unique<Layers>(device_);
        made.held_figures = held_->measure(rendered_.held, known);
        trace_score(made.held_figures, "held PSNR dB", "held stand-in dB");
        if (made.held_figures.milliseconds) trace_counter("A ms", *made.held_figures.milliseconds);
        if (made.figures.milliseconds) trace_counter("B ms", *made.figures.milliseconds);
        if (!made.shown) return made;
        const TextureView held = held_->texture(rendered_.held, request_.layer, frame.index);
        if (request_.difference) {
            show_difference(held, made);
        } else {
            made.shown = wipe(held, made.shown);
        }
    } else {
        held_.reset();
    }
    return made;
}

const Picture& Pictures::picture_at(int x) const {
    const bool held = request_.held && !request_.difference && x < wipe_column(set_.shown.size.width);
    return *(held ? rendered_.held : rendered_.current).picture;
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

void Pictures::show_difference(TextureView held, PictureSet& set) {
    const TextureView current = std::exchange(set.shown, {});
    if (held.size != current.size) {
        set.absence = held ? "A and B have different sizes on this layer, so they have no difference." : kNoConfidence;
        return;
    }
    const TraceScope scope("measure");
    Image<Rgb> first(held.size), second(held.size);
    read(held, first);
    read(current, second);
    const PictureError difference = difference_meter_.compare(first, second);
    set.shown = upload(difference.map, difference_);
    set.psnr_between = difference.psnr;
}

void Pictures::read(TextureView texture, ImageView<Rgb> to) {
    // The texture is drawn and not copied, because a mask is a swizzled view of the picture that only a shader sees as
    // grey.
    copied_.bind(texture.size);
    blitter_.draw(texture, {}, whole(texture.size));
    copied_.read(to);
}

std::optional<ViewBox> Pictures::box_in_scene(Rect part) {
    if (!set_.shown) return std::nullopt;
    const Picture& picture = picture_at(part.x + part.width / 2);
    if (is_rendered(request_.layer)) return picture.box_in_scene(part);
    if (request_.layer == Layer::disparity)
        return ViewBox{part,
                       picture.reference().disparity.revision() == picture.frame().eye(Side::left).disparity.revision()
                           ? 0
                           : picture.reference().camera.x};
    return ViewBox{part, request_.layer == Layer::right_eye ? 1.0f : 0.0f};
}

std::optional<PointInScene> Pictures::probe(int x, int y) {
    if (x < 0 || y < 0 || x >= set_.shown.size.width || y >= set_.shown.size.height) return std::nullopt;
    const std::optional<ViewBox> seen = box_in_scene({x, y, 1, 1});
    if (!seen) return std::nullopt;
    const Picture& picture = picture_at(x);
    const Layer layer = request_.layer;
    const SourceView& eye = picture.frame().eye(layer == Layer::right_eye ? Side::right : Side::left);

    std::optional<float> disparity;
    if (is_rendered(layer)) {
        disparity = picture.disparity_at(x, y);
        if (!disparity) return std::nullopt;
        // The confidence is that of the left eye's pixel which this one shows.
        x = seen->box.x + int(std::lround(seen->position * *disparity * picture.frame().baseline()));
        y = seen->box.y;
    } else {
        const SharedImage<Disparity>& map = layer == Layer::disparity ? picture.reference().disparity : eye.disparity;
        const std::optional<Disparity> value = read_pixel(device_, map, x, y);
        if (value.value_or(kUnknownDisparity) == kUnknownDisparity) return std::nullopt;
        disparity = float(*value) / kSubpixels;
    }
    const std::optional<Confidence> confidence = read_pixel(device_, eye.confidence, x, y);
    return PointInScene{*disparity, confidence ? std::optional(float(*confidence) / 255) : std::nullopt};
}

}  // namespace midview
