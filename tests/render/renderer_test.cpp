#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

using Rendering = OnEachDevice;
ON_EACH_DEVICE(Rendering);

TEST_P(Rendering, DrawsTheViewsOfKnownDepth) {
    const CardScene card(device);
    for (RendererKind kind : {RendererKind::gl, RendererKind::automatic}) {
        RenderSettings settings;
        settings.renderer = kind;
        EXPECT_GT(psnr(drawn(device, card.scene(), settings), card.truth(0.5f)), 28);
        EXPECT_GT(psnr(drawn(device, card.classic_scene(), settings), card.truth(0.5f)), 24);
        for (float position : {0.0f, 1.0f}) {
            settings.position = position;
            EXPECT_TRUE(same_pixels(drawn(device, card.scene(), settings), card.truth(position)));
        }
    }
}

}  // namespace
}  // namespace midview
