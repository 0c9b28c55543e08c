#include <glad/gl.h>

#include <optional>
#include <utility>

#include "core/gl/context.hpp"
#include "core/gl/program.hpp"
#include "core/gl/timeline.hpp"
#include "core/gl/transfer.hpp"
#include "core/trace/trace.hpp"
#include "render/paint/painter.hpp"

namespace midview {
namespace {

// The bindings that the shaders declare.
enum TextureUnit { kLeftEye, kRightEye, kDepthGuide, kPaintedViews };
enum BlockBinding { kViewsBlock, kCompositionBlock };

/// What a pass draws into.
struct Canvas {
    void bind(Size size, bool with_depth) {
        if (colour.size() != size) {
            *this = {};  // First, so that the old and the new never take memory together.
            Canvas made;
            made.colour = gl::Texture(size, gl::Format::rgba8);
            if (with_depth) made.depth = gl::Texture(size, gl::Format::depth16);
            made.framebuffer = gl::Framebuffer(made.colour, with_depth ? &made.depth : nullptr);
            *this = std::move(made);
        }
        framebuffer.bind();
    }

    gl::Texture colour;
    gl::Texture depth;
    gl::Framebuffer framebuffer;
    glsl::Views cleared_for{};  ///< Black outside the windows of these.
};

struct Passes {
    explicit Passes(const std::string& chain)
        : warp("view.vert", chain + "_warp.frag"), fill("view.vert", chain + "_fill.frag") {}
    gl::Program warp;
    gl::Program fill;
};

bool same_windows(const glsl::Views& a, const glsl::Views& b) {
    return a.picture == b.picture && a.grid == b.grid && a.margin == b.margin && a.window == b.window &&
           a.count == b.count && a.upwards == b.upwards;
}

class GlPainter final : public Painter {
public:
    explicit GlPainter(const Device& planner) : context_(gl::hold_context(planner)), transfer_(planner) {}

    void paint(const Drawing& drawing) override {
        hand_over(drawing);
        for (GLenum feature : {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE, GL_DITHER}) glDisable(feature);
        views_block_.bind(kViewsBlock, drawing.views);
        guide_.texture().bind(kDepthGuide);
        picture_ = drawing.painted.empty() ? &paint_views(drawing) : &painted_.texture();
        if (drawing.composition) picture_ = &compose(*picture_, *drawing.composition);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        gl::check("painting the views");
        if (picture_ != &painted_.texture()) transfer_.map_for_next_frame();
    }

    void finish() override {
        glFinish();
        timeline_.collect();
    }

    std::string description() const override {
        const gl::GlTransfer::Route route = transfer_.route();
        const char* way =
            route == gl::GlTransfer::Route::interop ? ", through CUDA interop" : ", through pinned memory";
        return "OpenGL on " + gl::renderer_name() + (route == gl::GlTransfer::Route::host ? "" : way);
    }

    Size size() const override { return picture_->size(); }
    void read(ImageView<Rgb> to) const override { picture_->download(to.data, to.stride, 3); }
    void read_occlusions(ImageView<Grey> to) const override {
        Image<Rgba> pixels(size());
        picture_->download(pixels.data(), pixels.width(), 4);
        for (int y = 0; y < to.height; ++y) {
            for (int x = 0; x < to.width; ++x) to(x, y) = pixels(x, y).a;
        }
    }
    unsigned texture() const override { return picture_->colour_alias(); }
    unsigned occlusion_texture() const override { return picture_->alpha_alias(); }

private:
    void hand_over(const Drawing& drawing) {
        const Material& material = drawing.material;
        const bool paints_views = drawing.painted.empty();
        const bool shows_depth = drawing.composition && drawing.composition->method == glsl::kBesideDepth;
        if (!paints_views) {
            transfer_.add(painted_, drawing.painted, gl::Format::rgba8);
        } else if (material.revision != eyes_revision_) {
            eyes_revision_ = 0;
            transfer_.add(left_, material.doubled.left, gl::Format::rgba8);
            transfer_.add(right_, material.doubled.right, gl::Format::rgba8);
        }
        if (drawing.plan.empty()) {
            transfer_.add(guide_, material.view_disparity, gl::Format::r16i);
        } else if (paints_views || shows_depth) {
            transfer_.add(guide_, drawing.plan, gl::Format::rgba16i);
        }
        transfer_.send();
        if (paints_views) eyes_revision_ = material.revision;
    }

    /// K4 writes the depth of every pixel, far where it gives up, and K5 is drawn between far and near. So only the
    /// bars ever need clearing, which on a card with little raster hardware costs as much as a pass.
    const gl::Texture& paint_views(const Drawing& drawing) {
        const glsl::Views& views = drawing.views;
        std::optional<Passes>& passes = drawing.plan.empty() ? classic_ : planned_;
        if (!passes) passes.emplace(drawing.plan.empty() ? "classic" : "planned");
        views_.bind(glsl::to_size(views.picture), true);
        if (!same_windows(std::exchange(views_.cleared_for, views), views)) {
            glClearColor(0, 0, 0, 0);
            glClear(GL_COLOR_BUFFER_BIT);
        }
        left_.texture().bind(kLeftEye);
        right_.texture().bind(kRightEye);
        glEnable(GL_DEPTH_TEST);
        draw_pass(passes->warp, "warp", views.count, GL_ALWAYS);
        draw_pass(passes->fill, "fill", views.count, GL_LESS);
        glDisable(GL_DEPTH_TEST);
        return views_.colour;
    }

    void draw_pass(const gl::Program& program, const char* name, int views, GLenum depth_test) {
        const TraceScope scope(timeline_, name);
        glDepthFunc(depth_test);
        glDepthMask(depth_test == GL_ALWAYS);
        program.draw(views);
        glDepthMask(GL_TRUE);
    }

    const gl::Texture& compose(const gl::Texture& views, const glsl::Composition& composition) {
        if (!compose_) compose_.emplace("whole.vert", "compose.frag");
        composed_.bind(glsl::to_size(composition.size), false);
        views.bind(kPaintedViews);
        composition_block_.bind(kCompositionBlock, composition);
        const TraceScope scope(timeline_, "compose");
        compose_->draw();
        return composed_.colour;
    }

    std::shared_ptr<void> context_;
    gl::Timeline timeline_;
    gl::GlTransfer transfer_;
    gl::SharedTexture left_;
    gl::SharedTexture right_;
    gl::SharedTexture guide_;
    gl::SharedTexture painted_;
    std::uint64_t eyes_revision_ = 0;

    gl::UniformBuffer views_block_{sizeof(glsl::Views)};
    gl::UniformBuffer composition_block_{sizeof(glsl::Composition)};
    std::optional<Passes> classic_;
    std::optional<Passes> planned_;
    std::optional<gl::Program> compose_;
    Canvas views_;
    Canvas composed_;
    const gl::Texture* picture_ = &views_.colour;
};

}  // namespace

std::unique_ptr<Painter> make_gl_painter(const Device& planner) {
    return std::make_unique<GlPainter>(planner);
}

}  // namespace midview
