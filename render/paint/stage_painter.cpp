#include <optional>
#include <utility>

#include "core/gl/context.hpp"
#include "core/gl/transfer.hpp"
#include "core/trace/trace.hpp"
#include "render/paint/stages.hpp"

namespace midview {
namespace {

/// Shows a device's picture in OpenGL.
class Showcase {
public:
    explicit Showcase(const Device& device) : context_(gl::hold_context(device)), transfer_(device) {}

    void show(ImageView<const Rgba> picture) {
        transfer_.add(shared_, picture, gl::Format::rgba8);
        transfer_.send();
    }
    const gl::Texture& texture() const { return shared_.texture(); }

private:
    std::shared_ptr<void> context_;
    gl::GlTransfer transfer_;
    gl::SharedTexture shared_;
};

/// Copies a drawing between the CPU and a card, for a painter that is not where the planner is.
class Ferry {
public:
    Drawing carry(const Device& from, const Device& to, Drawing drawing) {
        const Device& card = from.is_cuda() ? from : to;
        const auto move = [&]<class T>(ImageView<const T>& image, Image<T>& storage) {
            if (image.empty()) return;
            copy(card, image, storage.resize(to, image.size()));
            image = storage;
        };
        move(drawing.material.doubled.left, left_);
        move(drawing.material.doubled.right, right_);
        move(drawing.material.view_disparity, view_disparity_);
        move(drawing.plan, plan_);
        move(drawing.painted, painted_);
        card.synchronize();
        return drawing;
    }

private:
    Image<Rgba> left_;
    Image<Rgba> right_;
    Image<Disparity> view_disparity_;
    Image<PlanEntry> plan_;
    Image<Rgba> painted_;
};

class StagePainter final : public Painter {
public:
    StagePainter(Device planner, Device painter) : planner_(std::move(planner)), device_(std::move(painter)) {}

    void paint(const Drawing& planned) override {
        picture_ = {};  // Its storage may go, whether or not a new one comes.
        shown_ = false;
        Drawing drawing = paints_where_planned() ? planned : ferry_.carry(planner_, device_, planned);
        if (drawing.painted.empty()) {
            const TraceScope scope(device_, "warp");
            paint_views(device_, drawing, views_);
            drawing.painted = views_;
        }
        picture_ = drawing.painted;
        if (drawing.composition) {
            const TraceScope scope(device_, "compose");
            compose_picture(device_, drawing, composed_);
            picture_ = composed_;
        }
    }

    void finish() override { device_.synchronize(); }
    std::string description() const override {
        return device_.is_cuda() ? "CUDA on " + device_.info().name : "the CPU";
    }

    Size size() const override { return picture_.size(); }
    ImageView<const Rgba> on_device() const override {
        return paints_where_planned() ? picture_ : ImageView<const Rgba>();
    }
    void read(ImageView<Rgb> to) const override { download(take_colours, colours_, to); }
    void read_occlusions(ImageView<Grey> to) const override { download(take_alpha, alpha_, to); }
    unsigned texture() const override { return shown().colour_alias(); }
    unsigned occlusion_texture() const override { return shown().alpha_alias(); }

private:
    bool paints_where_planned() const { return planner_.is_cuda() == device_.is_cuda(); }

    template <class Take, class T>
    void download(Take take, Image<T>& staging, ImageView<T> to) const {
        if (!device_.is_cuda()) return take(device_, picture_, to);
        take(device_, picture_, staging.resize(device_, size()));
        copy(device_, staging, to);
        device_.synchronize();
    }

    const gl::Texture& shown() const {
        if (!showcase_) showcase_.emplace(device_);
        if (!shown_) showcase_->show(picture_);
        shown_ = true;
        return showcase_->texture();
    }

    Device planner_;
    Device device_;
    Ferry ferry_;
    Image<Rgba> views_;
    Image<Rgba> composed_;
    ImageView<const Rgba> picture_;
    // Other forms of the picture, made when they are asked for.
    mutable Image<Rgb> colours_;
    mutable Image<Grey> alpha_;
    mutable std::optional<Showcase> showcase_;
    mutable bool shown_ = false;
};

}  // namespace

std::unique_ptr<Painter> make_stage_painter(const Device& planner, const Device& painter) {
    return std::make_unique<StagePainter>(planner, painter);
}

}  // namespace midview
