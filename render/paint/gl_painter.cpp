#include <glad/gl.h>

#include <map>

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
enum TextureUnit { kLeftEye, kRightEye, kPlanOrDepth, kPaintedViews };
enum BlockBinding { kViewsBlock, kCompositionBlock };

/// A framebuffer with the textures that a pass draws into.
struct Canvas {
    void bind(Size size, bool with_depth) {
        if (colour.size() != size) {
            *this = {};  // Freed first, so that the old and the new textures need not fit together.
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
    glsl::Views cleared_for{};  ///< The canvas is black outside the windows of these views.
};

struct Programs {
    explicit Programs(const Passes& passes)
        : warp("view.vert", passes.warp_shader), fill("view.vert", passes.fill_shader) {}

    gl::Program warp;
    gl::Program fill;
};

bool same_windows(const glsl::Views& a, const glsl::Views& b) {
    return a.picture == b.picture && a.grid == b.grid && a.margin == b.margin && a.window == b.window &&
           a.count == b.count && a.upwards == b.upwards;
}

using TexturePointer = std::shared_ptr<const gl::Texture>;

class GlPicture final : public Picture {
public:
    GlPicture(const Device& planner, const Drawing& drawing, std::shared_ptr<void> context, TexturePointer texture)
        : Picture(planner, drawing), context_(std::move(context)), texture_(std::move(texture)) {}

    Size size() const override { return texture_->size(); }
    void read(ImageView<Rgb> to) const override { texture_->download(to.data, to.stride, 3); }

    void read_occlusions(ImageView<Grey> to) const override {
        Image<Rgba> pixels(size());
        texture_->download(pixels.data(), pixels.width(), 4);
        for (int y = 0; y < to.height; ++y) {
            for (int x = 0; x < to.width; ++x) to(x, y) = pixels(x, y).a;
        }
    }

    unsigned texture() const override { return texture_->colour_alias(); }
    unsigned occlusion_texture() const override { return texture_->alpha_alias(); }

private:
    std::shared_ptr<void> context_;  ///< Declared first, so that the context outlives the texture.
    TexturePointer texture_;
};

class GlPainter final : public Painter {
public:
    explicit GlPainter(const Device& planner)
        : planner_(planner), context_(gl::hold_context(planner)), transfer_(planner) {}

    std::shared_ptr<const Picture> paint(const Drawing& drawing) override {
        TexturePointer picture = transfer(drawing);
        for (GLenum feature : {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE, GL_DITHER}) glDisable(feature);
        views_block_.bind(kViewsBlock, drawing.layout.views);
        plan_or_depth_.texture().bind(kPlanOrDepth);
        if (!picture) picture = warp_and_fill(drawing);
        const bool composes = drawing.composition && drawing.composed.empty();
        if (composes) picture = compose(*picture, *drawing.composition);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        gl::check("painting the views");
        const bool picture_is_shared = !drawing.painted.empty() && !composes;
        if (!picture_is_shared) transfer_.map_for_next_frame();
        return std::make_shared<GlPicture>(planner_, drawing, context_, std::move(picture));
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

private:
    /// Sends the images that the passes read. If the device has painted the views, or the whole picture, it returns
    /// their texture.
    TexturePointer transfer(const Drawing& drawing) {
        TexturePointer painted;
        if (drawing.painted.empty()) {
            transfer_.add(left_, drawing.sources.front().colour, gl::Format::rgba8);
            transfer_.add(right_, drawing.sources.back().colour, gl::Format::rgba8);
            transfer_.add(plan_or_depth_, drawing.plan.bytes, drawing.plan.passes->plan_format);
        } else {
            const std::shared_ptr<gl::SharedTexture> shared = painted_.take();
            transfer_.add(*shared, drawing.composed.empty() ? drawing.painted : drawing.composed, gl::Format::rgba8);
            if (!drawing.depth.empty()) transfer_.add(plan_or_depth_, drawing.depth, gl::Format::r16i);
            painted = {shared, &shared->texture()};
        }
        transfer_.send();
        return painted;
    }

    /// The warp pass writes every pixel's depth: near where it paints, and far where it gives up. The fill pass is
    /// drawn between the two, so early-Z runs it on the occlusions alone. Only the bars ever need clearing, which on a
    /// card with little raster hardware costs as much as a pass.
    TexturePointer warp_and_fill(const Drawing& drawing) {
        const glsl::Views& views = drawing.layout.views;
        const Programs& programs = programs_.try_emplace(drawing.plan.passes, *drawing.plan.passes).first->second;
        const std::shared_ptr<Canvas> canvas = views_.take();
        canvas->bind(glsl::to_size(views.picture), true);
        if (!same_windows(std::exchange(canvas->cleared_for, views), views)) {
            glClearColor(0, 0, 0, 0);
            glClear(GL_COLOR_BUFFER_BIT);
        }
        left_.texture().bind(kLeftEye);
        right_.texture().bind(kRightEye);
        glEnable(GL_DEPTH_TEST);
        draw_pass(programs.warp, "warp", views.count, GL_ALWAYS);
        draw_pass(programs.fill, "fill", views.count, GL_LESS);
        glDisable(GL_DEPTH_TEST);
        return {canvas, &canvas->colour};
    }

    void draw_pass(const gl::Program& program, const char* name, int views, GLenum depth_test) {
        const TraceScope scope(timeline_, name);
        glDepthFunc(depth_test);
        glDepthMask(depth_test == GL_ALWAYS);
        program.draw(views);
        glDepthMask(GL_TRUE);
    }

    TexturePointer compose(const gl::Texture& views, const glsl::Composition& composition) {
        if (!compose_) compose_.emplace("whole.vert", "display/compose.frag");
        const std::shared_ptr<Canvas> canvas = composed_.take();
        canvas->bind(glsl::to_size(composition.size), false);
        views.bind(kPaintedViews);
        composition_block_.bind(kCompositionBlock, composition);
        const TraceScope scope(timeline_, "compose");
        compose_->draw();
        return {canvas, &canvas->colour};
    }

    Device planner_;
    std::shared_ptr<void> context_;
    gl::Timeline timeline_;
    gl::GlTransfer transfer_;
    gl::SharedTexture left_;
    gl::SharedTexture right_;
    gl::SharedTexture plan_or_depth_;
    Pool<gl::SharedTexture> painted_;

    gl::UniformBuffer views_block_{sizeof(glsl::Views)};
    gl::UniformBuffer composition_block_{sizeof(glsl::Composition)};
    std::map<const Passes*, Programs> programs_;
    std::optional<gl::Program> compose_;
    Pool<Canvas> views_;
    Pool<Canvas> composed_;
};

}  // namespace

std::unique_ptr<Painter> make_gl_painter(const Device& planner) {
    return std::make_unique<GlPainter>(planner);
}

}  // namespace midview
