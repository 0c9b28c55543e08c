// A comparison of times means something only if the variants do the same work.
#include <gmock/gmock.h>

#include "app/bench/bench.hpp"
#include "app/bench/experiments/kernels.hpp"
#include "core/gl/context.hpp"
#include "render/paint/painter.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace midview::experiments {
namespace {

using ::testing::HasSubstr;

constexpr Size kSize{161, 91};

Image<Rgba> read(const gl::Texture& texture) {
    Image<Rgba> pixels(texture.size());
    texture.download_texels(pixels.data(), pixels.width());
    return pixels;
}

struct Variants {
    explicit Variants(const Device& device)
        : context(gl::hold_context(device)), bench(device, kSize, 16, demo_input(kSize, 16)) {}

    Image<Rgba> stage_picture() { return to_host(work.device, stages.picture.view()); }

    std::shared_ptr<void> context;
    Bench bench;
    Workload work{bench, {{9, 7}, WindowShape::weighted}};
    StageKernels stages{work};
    ShaderKernels shaders{work};
};

class Paradigms : public OnEachDevice {};

TEST_P(Paradigms, SeparateStagesMatchAsTheFusedOnesDo) {
    Variants variants(device);
    const Image<Disparity> fused = to_host(device, variants.work.map.view());
    fill_bytes(device, variants.work.map, 0x55);
    variants.stages.match();
    EXPECT_TRUE(same_pixels(to_host(device, variants.work.map.view()), fused));
}

TEST_P(Paradigms, EveryFillPaintsTheMaskedPixelsAlike) {
    Variants variants(device);
    const Image<Grey> on_host = make_occlusion_mask(kSize, 50);
    const Image<Grey> mask = to_device(device, on_host.view());
    fill_bytes(device, variants.stages.picture, 0);
    variants.stages.fill_by_branch(mask);
    const Image<Rgba> expected = variants.stage_picture();
    EXPECT_TRUE(same_pixels(make_image(kSize, [&](int x, int y) { return expected(x, y).a; }), on_host));

    fill_bytes(device, variants.stages.picture, 0);
    variants.stages.fill_by_compaction(mask);
    EXPECT_TRUE(same_pixels(variants.stage_picture(), expected));

    variants.shaders.passes.match();
    for (const auto fill : {&ShaderKernels::fill_by_early_z, &ShaderKernels::fill_by_branch}) {
        variants.shaders.mark(on_host);
        (variants.shaders.*fill)(variants.shaders.passes.map());
        EXPECT_GT(psnr(read(variants.shaders.picture), expected), 50);
    }
}

TEST_P(Paradigms, EveryWayDrawsTheSameFrame) {
    Variants variants(device);
    paint_views(device, variants.work.drawing, variants.stages.picture);
    variants.shaders.draw_hybrid_once_a_pass(variants.stages);
    const Image<Rgba> expected = read(variants.shaders.picture);
    EXPECT_GT(psnr(variants.stage_picture(), expected), 50);
    for (const auto draw : {&ShaderKernels::draw_pure_gl, &ShaderKernels::draw_hybrid_once_a_frame}) {
        variants.shaders.mark(make_occlusion_mask(kSize, 0));  // Blanks the picture.
        (variants.shaders.*draw)();
        EXPECT_TRUE(same_pixels(read(variants.shaders.picture), expected));
    }
}

ON_EACH_DEVICE(Paradigms);

TEST(Experiments, WriteJsonAndAChart) {
    const ScratchFolder folder;
    const Outcome outcome = run_midview({"bench", "paradigms", "sweep", "--size", "16", "--disparities", "4", "--json",
                                         "--chart", folder / "chart.svg"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("\"k5-occluded-10%/gl-early-z\""));
    EXPECT_THAT(outcome.out, HasSubstr("\"bp-by-size/32x32\""));
    EXPECT_THAT(read_file(folder / "chart.svg"), HasSubstr(">hybrid-once-a-pass</text>"));
}

}  // namespace
}  // namespace midview::experiments
