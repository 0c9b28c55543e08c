// A comparison of times means something only if the variants do the same work.
#include <gmock/gmock.h>

#include "app/bench/bench.hpp"
#include "app/bench/experiments/shader_kernels.hpp"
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

struct Apparatus {
    explicit Apparatus(const Device& device)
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
    Apparatus lab(device);
    const Image<Disparity> fused = to_host(device, lab.work.map.view());
    fill_bytes(device, lab.work.map, 0x55);
    lab.stages.match();
    EXPECT_TRUE(same_pixels(to_host(device, lab.work.map.view()), fused));
}

TEST_P(Paradigms, EveryFillPaintsTheMaskedPixelsAlike) {
    Apparatus lab(device);
    const Image<Grey> on_host = make_occlusion_mask(kSize, 50);
    const Image<Grey> mask = to_device(device, on_host.view());
    fill_bytes(device, lab.stages.picture, 0);
    lab.stages.fill_by_branch(mask);
    const Image<Rgba> expected = lab.stage_picture();
    EXPECT_TRUE(same_pixels(make_image(kSize, [&](int x, int y) { return expected(x, y).a; }), on_host));

    fill_bytes(device, lab.stages.picture, 0);
    lab.stages.fill_by_compaction(mask);
    EXPECT_TRUE(same_pixels(lab.stage_picture(), expected));

    lab.shaders.passes.match();
    for (const auto fill : {&ShaderKernels::fill_by_early_z, &ShaderKernels::fill_by_branch}) {
        lab.shaders.mark(on_host);
        (lab.shaders.*fill)(lab.shaders.passes.map());
        EXPECT_GT(psnr(read(lab.shaders.picture), expected), 50);
    }
}

TEST_P(Paradigms, EveryWayDrawsTheSameFrame) {
    Apparatus lab(device);
    paint_views(device, lab.work.drawing, lab.stages.picture);
    lab.shaders.draw_with_handover_each_pass(lab.stages);
    const Image<Rgba> expected = read(lab.shaders.picture);
    EXPECT_GT(psnr(lab.stage_picture(), expected), 50);
    for (const auto draw : {&ShaderKernels::draw_alone, &ShaderKernels::draw_with_one_handover}) {
        lab.shaders.mark(make_occlusion_mask(kSize, 0));  // Blanks the picture.
        (lab.shaders.*draw)();
        EXPECT_TRUE(same_pixels(read(lab.shaders.picture), expected));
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
