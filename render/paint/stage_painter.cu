#include "core/for_each_pixel.hpp"
#include "core/gl/context.hpp"
#include "core/gl/transfer.hpp"
#include "core/trace/trace.hpp"
#include "render/paint/painter.hpp"
#include "render/splat.hpp"

namespace midview {
namespace {

struct Compose {
    glsl::Colours painted;
    glsl::Disparities depth;
    glsl::Views views;
    glsl::Composition composition;
    ImageView<Rgba> picture;

    MIDVIEW_HD void operator()(int x, int y) const {
        picture(x, y) = glsl::to_pixel(glsl::compose(painted, depth, views, composition, {x, y}));
    }
};

struct TakeColours {
    ImageView<const Rgba> picture;
    ImageView<Rgb> colours;

    MIDVIEW_HD void operator()(int x, int y) const { colours(x, y) = without_alpha(picture(x, y)); }
};

struct TakeAlpha {
    ImageView<const Rgba> picture;
    ImageView<Grey> alpha;

    MIDVIEW_HD void operator()(int x, int y) const { alpha(x, y) = picture(x, y).a; }
};

/// Presents a device's picture as an OpenGL texture.
class TexturePresenter {
public:
    explicit TexturePresenter(const Device& device) : context_(gl::hold_context(device)), transfer_(device) {}

    const gl::Texture& present(const SharedImage<Rgba>& picture) {
        if (transfer_.add(shared_, picture, gl::Format::rgba8)) transfer_.send();
        return shared_.texture();
    }

private:
    std::shared_ptr<void> context_;
    gl::GlTransfer transfer_;
    gl::SharedTexture shared_;
};

/// Copies a drawing's images between the CPU and a card, for a painter that is on another device than the plan.
class DeviceCopy {
public:
    Drawing copy_to(const Device& to, const Device& from, Drawing drawing) {
        const Device& card = from.is_cuda() ? from : to;
        const auto move = [&]<class T>(SharedImage<T>& image, ImagePool<T>& pool) {
            const SharedImage<T> original = image;
            if (!original.empty()) copy(card, original, image.allocate(pool, to, original.size()));
        };
        for (SourceView& source : drawing.sources) move(source.colour, sources_);
        move(drawing.plan.bytes, plans_);
        move(drawing.painted, painted_);
        move(drawing.depth, depths_);
        card.synchronize();
        return drawing;
    }

private:
    ImagePool<Rgba> sources_;
    ImagePool<std::byte> plans_;
    ImagePool<Rgba> painted_;
    ImagePool<Disparity> depths_;
};

/// The storage for other forms of a picture, which are made when they are asked for.
struct OtherForms {
    Image<Rgb> colours;
    Image<Grey> alpha;
    std::optional<TexturePresenter> presenter;
};

class StagePicture final : public Picture {
public:
    StagePicture(const Device& planner, const Drawing& drawing, const Device& painter, SharedImage<Rgba> pixels,
                 std::shared_ptr<OtherForms> forms)
        : Picture(planner, drawing),
          painter_(painter),
          on_planner_(planner.is_cuda() == painter.is_cuda()),
          pixels_(std::move(pixels)),
          forms_(std::move(forms)) {}

    Size size() const override { return pixels_.size(); }
    void read(ImageView<Rgb> to) const override {
        queue_download<TakeColours>(forms_->colours, to);
        painter_.synchronize();
    }
    void queue_read(ImageView<Rgb> to) const override {
        on_planner_ ? queue_download<TakeColours>(forms_->colours, to) : read(to);
    }
    void read_occlusions(ImageView<Grey> to) const override {
        queue_download<TakeAlpha>(forms_->alpha, to);
        painter_.synchronize();
    }
    ImageView<const Rgba> on_device() const override { return on_planner_ ? pixels_ : SharedImage<Rgba>(); }
    unsigned texture() const override { return presented().colour_alias(); }
    unsigned occlusion_texture() const override { return presented().alpha_alias(); }

private:
    template <class Take, class T>
    void queue_download(Image<T>& staging, ImageView<T> to) const {
        const ImageView<T> taken = painter_.is_cuda() ? staging.resize(painter_, size()) : to;
        for_each_pixel(painter_, size(), Take{pixels_, taken});
        if (painter_.is_cuda()) copy(painter_, taken, to);
    }

    const gl::Texture& presented() const {
        if (!forms_->presenter) forms_->presenter.emplace(painter_);
        return forms_->presenter->present(pixels_);
    }

    Device painter_;
    bool on_planner_;
    SharedImage<Rgba> pixels_;
    std::shared_ptr<OtherForms> forms_;
};

class StagePainter final : public Painter {
public:
    StagePainter(Device planner, Device painter) : planner_(std::move(planner)), device_(std::move(painter)) {}

    std::shared_ptr<const Picture> paint(const Drawing& planned) override {
        Drawing drawing = planner_.is_cuda() == device_.is_cuda() ? planned : copy_.copy_to(device_, planner_, planned);
        const glsl::Views& views = drawing.layout.views;
        if (drawing.painted.empty()) {
            const TraceScope scope(device_, "warp");
            paint_views(device_, drawing, drawing.painted.allocate(views_, device_, glsl::to_size(views.picture)));
        }
        if (drawing.composition && drawing.composed.empty()) compose_views(device_, drawing, composed_);
        const SharedImage<Rgba> pixels = drawing.composition ? drawing.composed : drawing.painted;
        return std::make_shared<StagePicture>(planner_, planned, device_, pixels, forms_.take());
    }

    void finish() override { device_.synchronize(); }

    std::string description() const override {
        return device_.is_cuda() ? "CUDA on " + device_.info().name : "the CPU";
    }

private:
    Device planner_;
    Device device_;
    DeviceCopy copy_;
    ImagePool<Rgba> views_;
    ImagePool<Rgba> composed_;
    Pool<OtherForms> forms_;
};

}  // namespace

void paint_views(const Device& device, const Drawing& drawing, ImageView<Rgba> picture) {
    const bool has_bars = stack_size(drawing.layout.views).area() != picture.size().area();
    if (has_bars) device.fill_bytes(picture.data, 0, picture.size().area() * sizeof(Rgba));
    drawing.plan.passes->paint(device, drawing, picture);
}

void compose_views(const Device& device, Drawing& drawing, ImagePool<Rgba>& pool) {
    const TraceScope scope(device, "compose");
    const ImageView<Rgba> picture = drawing.composed.allocate(pool, device, glsl::to_size(drawing.composition->size));
    for_each_pixel(device, picture.size(),
                   Compose{drawing.painted, drawing.depth, drawing.layout.views, *drawing.composition, picture});
}

std::unique_ptr<Painter> make_stage_painter(const Device& planner, const Device& painter) {
    return std::make_unique<StagePainter>(planner, painter);
}

}  // namespace midview
