#include <glad/gl.h>

#include <optional>

#include "core/trace.hpp"
#include "render/gl/context.hpp"
#include "render/gl/handover.hpp"
#include "render/gl/program.hpp"
#include "render/paint/canvas.hpp"
#include "render/paint/painter.hpp"

namespace midview {
namespace {

struct Passes {
    explicit Passes(const std::string& chain)
        : warp("view.vert", chain + "_warp.frag"), fill("view.vert", chain + "_fill.frag") {}
    gl::Program warp;
    gl::Program fill;
};

class GlPainter final : public Painter {
public:
    explicit GlPainter(const Device& planner) : context_(gl::hold_context(planner)), handover_(planner) {}

    void paint(const Drawing& drawing) override {
        hand_over(drawing);
        for (GLenum feature : {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE, GL_DITHER}) glDisable(feature);
        views_block_.bind(0, drawing.views);
        paint_views(drawing);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        gl::check("painting the views");
    }

    void finish() override { glFinish(); }

    std::string description() const override {
        const gl::Handover::Route route = handover_.route();
        return "OpenGL on " + gl::renderer_name() +
               (route == gl::Handover::Route::interop  ? ", through CUDA interop"
                : route == gl::Handover::Route::pinned ? ", through pinned memory"
                                                       : "");
    }

    Size size() const override { return views_.colour.size(); }
    void read(ImageView<Rgb> to) const override { views_.colour.download(to.data, to.stride, 3); }
    void read_occlusions(ImageView<Grey> to) const override {
        Image<Rgba> pixels(size());
        views_.colour.download(pixels.data(), pixels.width(), 4);
        for (int y = 0; y < to.height; ++y) {
            for (int x = 0; x < to.width; ++x) to(x, y) = pixels(x, y).a;
        }
    }
    unsigned texture() const override { return views_.aliases.colour.name(); }
    unsigned occlusion_texture() const override { return views_.aliases.occlusions.name(); }

private:
    void hand_over(const Drawing& drawing) {
        const Material& material = drawing.material;
        if (material.revision != eyes_revision_) {
            handover_.add(left_, material.doubled.left, gl::Format::rgba8);
            handover_.add(right_, material.doubled.right, gl::Format::rgba8);
        }
        if (drawing.plan.empty()) {
            handover_.add(guide_, material.view_disparity, gl::Format::r16i);
        } else {
            handover_.add(guide_, drawing.plan, gl::Format::rgba16i);
        }
        handover_.send();
        eyes_revision_ = material.revision;
    }

    /// Both passes draw at one depth, so "less" lets K5 through only where K4 has left the cleared value.
    void paint_views(const Drawing& drawing) {
        std::optional<Passes>& passes = drawing.plan.empty() ? classic_ : planned_;
        if (!passes) passes.emplace(drawing.plan.empty() ? "classic" : "planned");
        const Size size = to_size(drawing.views.picture);
        if (views_.colour.size() != size) views_ = Canvas(size, true);

        views_.framebuffer.bind();
        left_.texture().bind(0);
        right_.texture().bind(1);
        guide_.texture().bind(2);
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_LESS);
        glDepthMask(GL_TRUE);
        glClearColor(0, 0, 0, 0);
        glClearDepth(1);
        {
            const TraceScope scope("warp");
            glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
            passes->warp.draw(drawing.views.count);
        }
        {
            const TraceScope scope("fill");
            passes->fill.draw(drawing.views.count);
        }
        glDisable(GL_DEPTH_TEST);
    }

    std::shared_ptr<void> context_;
    gl::Handover handover_;
    gl::SharedTexture left_;
    gl::SharedTexture right_;
    gl::SharedTexture guide_;
    std::uint64_t eyes_revision_ = 0;
    gl::UniformBuffer views_block_{sizeof(glsl::Views)};
    std::optional<Passes> classic_;
    std::optional<Passes> planned_;
    Canvas views_;
};

}  // namespace

std::unique_ptr<Painter> make_gl_painter(const Device& planner) {
    return std::make_unique<GlPainter>(planner);
}

}  // namespace midview
