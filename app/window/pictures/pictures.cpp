#include "app/window/pictures/pictures.hpp"

#include <cmath>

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

}  // namespace

void Pictures::Branch::process(const PictureRequest& request, const ResolvedSettings& settings,
                               ImageView<const Rgb> truth) {
    picture = nullptr;  // Lets the pipeline reuse its buffers.
    frame = {};
    cut_out.reset();
    error.reset();
    if (request.cut_box) {
        if (!cutter) cutter.emplace(pipeline.device());
        frame = pipeline.analyse(request.frame, settings);
        cut_out = cutter->cut(frame, *request.cut_box);
        picture = pipeline.draw(cut_out->dimmed, settings);
    } else {
        picture = pipeline.process(request.frame, settings);
        frame = picture->frame();
    }
    if (truth.empty()) return;
    const TraceScope scope("measure");
    error = meter.measure(*picture, truth);
}

TextureView Pictures::Branch::texture(Layer layer, std::int64_t frame_index) {
    switch (layer) {
        case Layer::picture:
            return {picture->texture(), picture->size()};
        case Layer::occlusions:
            return {picture->occlusion_texture(), picture->size()};
        case Layer::error:
            if (!error) return {};
            if (error_texture.size() != error->map.size())
                error_texture = gl::Texture(error->map.size(), gl::Format::rgba8);
            error_texture.upload(error->map.data, error->map.stride);
            return {error_texture.name(), error_texture.size()};
        default:
            return layers.texture(layer, is_an_eye(layer) ? picture->frame() : frame, picture->reference(),
                                  pipeline.tracks(), frame_index);
    }
}

Pictures::Pictures(const Device& device, const BackendSettings& backend) : device_(device), backend_(backend) {
    release_buffers();
}

void Pictures::release_buffers() {
    set_ = {};
    wiped_ = {};
    copied_ = {};
    held_.reset();
    current_.reset();
    current_ = std::make_unique<Branch>(device_);
}

void Pictures::make(const PictureRequest& request, const SourceInfo& source, GroundTruth& truth) {
    request_ = request;
    set_ = {};
    PictureSet made;
    const DecodedFrame& frame = *request.frame;
    TrueView known;
    if (request.measure) {
        const TraceScope scope("truth");
        known = request.cut_box ? TrueView{{}, kNoTruthOfCutOut} : truth.find(frame, source, request.settings.render);
    }
    made.no_truth = known.absence;

    current_->process(request, resolved(request.settings), known.pixels);
    if (request.cut_box) made.cut_out_disparity = current_->cut_out->disparity;
    if (current_->error) made.psnr = current_->error->psnr;
    if (made.psnr) trace_counter("PSNR dB", std::min(*made.psnr, 100.0));
    made.picture = current_->texture(Layer::picture, frame.index);
    made.shown = current_->texture(request.layer, frame.index);
    if (request.previews) {
        made.disparity = current_->texture(Layer::disparity, frame.index);
        made.occlusions = current_->texture(Layer::occlusions, frame.index);
    }
    if (!made.shown) made.absence = request.layer == Layer::error ? made.no_truth : kNoConfidence;

    if (request.held) {
        if (!held_) held_ = std::make_unique<Branch>(device_);
        held_->process(request, resolved(*request.held), known.pixels);
        if (held_->error) made.held_psnr = held_->error->psnr;
        if (made.shown) made.shown = wipe(held_->texture(request.layer, frame.index), made.shown);
    } else {
        held_.reset();
    }
    set_ = std::move(made);
}

ResolvedSettings Pictures::resolved(Settings settings) const {
    settings.backend = backend_;
    return resolve(std::move(settings), Destination::window);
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
    // The texture is drawn and not copied, because a mask is a swizzled view of the picture that only a shader sees as
    // grey.
    copied_.bind(set_.shown.size);
    blitter_.draw(set_.shown, {}, whole(set_.shown.size));
    copied_.read(to);
}

std::optional<ViewBox> Pictures::box_in_scene(Rect part) {
    if (!set_.shown) return std::nullopt;
    const Picture& picture = *branch_at(part.x + part.width / 2).picture;
    if (is_rendered(request_.layer)) return picture.box_in_scene(part);
    if (request_.layer == Layer::disparity) return ViewBox{part, picture.reference().camera.x};
    return ViewBox{part, request_.layer == Layer::right_eye ? 1.0f : 0.0f};
}

std::optional<PointInScene> Pictures::probe(int x, int y) {
    if (x < 0 || y < 0 || x >= set_.shown.size.width || y >= set_.shown.size.height) return std::nullopt;
    const std::optional<ViewBox> seen = box_in_scene({x, y, 1, 1});
    if (!seen) return std::nullopt;
    const Picture& picture = *branch_at(x).picture;
    const Layer layer = request_.layer;
    const SourceView& eye = picture.frame().eye(layer == Layer::right_eye ? Side::right : Side::left);

    std::optional<float> disparity;
    if (is_rendered(layer)) {
        disparity = picture.disparity_at(x, y);
        if (!disparity) return std::nullopt;
        // The confidence is that of the left eye's pixel which this one shows.
        x = seen->box.x + int(std::lround(seen->position * *disparity));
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
