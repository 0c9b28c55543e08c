#include <glad/gl.h>

#include <algorithm>
#include <utility>

#include "core/gl/context.hpp"
#include "core/gl/program.hpp"
#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

using Painting = OnEachDevice;
ON_EACH_DEVICE(Painting);

Image<Grey> occlusions_of(const std::shared_ptr<const Picture>& picture) {
    Image<Grey> mask(picture->size());
    picture->read_occlusions(mask);
    return mask;
}

double count_occluded(const std::shared_ptr<const Picture>& picture) {
    const Image<Grey> mask = occlusions_of(picture);
    return double(std::count(mask.data(), mask.data() + mask.size().area(), 255));
}

TEST_P(Painting, AllRenderersAgreeOnEveryDisplay) {
    const CardScene card(device, {97, 61});
    RenderSettings settings;
    settings.position = 0.43f;
    settings.display.depth_strength = 1.3f;
    settings.display.convergence = 2.7f;
    settings.display.overrides.quilt_size = {323, 247};
    std::vector<RendererKind> kinds = {RendererKind::gl};
    if (!detect_cuda().cards.empty()) kinds.push_back(RendererKind::cuda);

    SceneRenderer reference(device);
    for (RendererKind kind : kinds) {
        SceneRenderer renderer(device);
        const auto agreement = [&](const Scene& scene) {
            settings.renderer = RendererKind::cpu;
            const Image<Rgba> expected = pixels_of(reference.draw(scene, settings));
            settings.renderer = kind;
            return psnr(pixels_of(renderer.draw(scene, settings)), expected);
        };
        for (int display = int(Display::lenticular); display >= 0; --display) {
            settings.display.kind = Display(display);
            settings.display.size = is_multi_view(settings.display.kind) ? Size{96, 128} : Size{};
            EXPECT_GE(agreement(card.scene()), 50) << "display " << display << " by " << renderer.description();
        }
        EXPECT_GE(agreement(card.classic_scene()), 50) << renderer.description();
    }
}

/// While it lives, each fill shader that is compiled counts its invocations in an atomic counter. A shader with such a
/// side effect is spared by the depth test only if it declares early tests.
class FillCounter {
public:
    FillCounter() {
        glNamedBufferData(counter_.name(), sizeof(GLuint), nullptr, GL_DYNAMIC_READ);
        glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 0, counter_.name());
        take();
        driver_source = std::exchange(glad_glShaderSource, instrumented_source);
    }
    FillCounter(const FillCounter&) = delete;
    ~FillCounter() { glad_glShaderSource = driver_source; }

    GLuint take() {
        GLuint count = 0;
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        glGetNamedBufferSubData(counter_.name(), 0, sizeof count, &count);
        glClearNamedBufferData(counter_.name(), GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
        return count;
    }

private:
    static void instrumented_source(GLuint shader, GLsizei /*count*/, const GLchar* const* text, const GLint* length) {
        std::string source(*text, *length);
        if (source == gl::shader_source("classic/fill.frag") || source == gl::shader_source("rules/fill.frag")) {
            const std::string opening = "void main() {";
            source.replace(source.find(opening), opening.size(),
                           "layout(binding = 0) uniform atomic_uint runs;" + opening + "atomicCounterIncrement(runs);");
        }
        const GLchar* whole = source.c_str();
        driver_source(shader, 1, &whole, nullptr);
    }

    static inline PFNGLSHADERSOURCEPROC driver_source = nullptr;
    gl::Handle<gl::Kind::buffer> counter_ = gl::Handle<gl::Kind::buffer>::create(glCreateBuffers);
};

TEST_P(Painting, TheFillShaderRunsOnOccludedPixelsOnly) {
    const auto context = gl::hold_context(device);
    const CardScene card(device, {320, 240});
    FillCounter invocations;
    SceneRenderer renderer(device);
    RenderSettings settings;
    settings.renderer = RendererKind::gl;
    for (const Scene& scene : {card.classic_scene(), card.scene()}) {
        const double occluded = count_occluded(renderer.draw(scene, settings));
        EXPECT_GT(occluded, 0.02 * 320 * 240);
        EXPECT_LT(occluded, 0.15 * 320 * 240);
        EXPECT_EQ(invocations.take(), occluded);
    }
}

TEST_P(Painting, TheThresholdSetsWhatTheClassicChainTakesForOccluded) {
    const CardScene card(device);
    for (RendererKind kind : {RendererKind::gl, RendererKind::cpu}) {
        SceneRenderer renderer(device);
        RenderSettings settings;
        settings.renderer = kind;
        settings.occlusion_threshold = 0;
        // Beside the card, 8 columns are hidden from one eye on each side; 2 leave an eye's frame on each side.
        EXPECT_NEAR(count_occluded(renderer.draw(card.classic_scene(), settings)), 2 * 8 * 30 + 2 * 2 * 60, 5);
        settings.occlusion_threshold = 765;
        EXPECT_EQ(count_occluded(renderer.draw(card.classic_scene(), settings)), 2 * 2 * 60);
    }
}

TEST_P(Painting, EveryRendererGivesItsPictureAsATexture) {
    const CardScene card(device);
    for (RendererKind kind : {RendererKind::gl, RendererKind::automatic, RendererKind::cpu}) {
        SceneRenderer renderer(device);
        RenderSettings settings;
        settings.renderer = kind;
        const auto picture = renderer.draw(card.scene(), settings);
        const Image<Rgba> colours = pixels_of(picture);
        const Image<Grey> mask = occlusions_of(picture);
        const Image<Rgba> expected = make_image(picture->size(), [&](int x, int y) {
            return Rgba{colours(x, y).r, colours(x, y).g, colours(x, y).b, mask(x, y)};
        });
        for (const unsigned name : {picture->texture(), picture->occlusion_texture()}) {
            Image<Rgba> texels(picture->size());
            glGetTextureImage(name, 0, GL_RGBA, GL_UNSIGNED_BYTE, GLsizei(4 * picture->size().area()), texels.data());
            EXPECT_TRUE(same_pixels(texels, expected));
        }
    }
}

}  // namespace
}  // namespace midview
