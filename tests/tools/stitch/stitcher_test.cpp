#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "core/error.hpp"
#include "media/demo/demo_scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"
#include "tests/tools/stitch/sweep.hpp"
#include "tools/stitch/stitcher.hpp"

namespace midview::stitching {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Stitched : Panorama {
    Image<Rgba> picture;
};

Stitched stitch_on(const Device& device, const std::vector<Image<Rgb>>& pictures, const StitchSettings& settings = {},
                   std::optional<Lens> lens = {}) {
    std::vector<StitchInput> photographs;
    for (const Image<Rgb>& picture : pictures) photographs.push_back({picture, lens});
    Stitcher stitcher(device);
    const Panorama panorama = stitcher.stitch(photographs, settings);
    return {panorama, to_host(device, panorama.pixels)};
}

std::vector<Image<Rgb>> shoot(const std::vector<TestCamera>& sweep) {
    std::vector<Image<Rgb>> pictures;
    for (const TestCamera& camera : sweep) pictures.push_back(camera.photograph());
    return pictures;
}

/// Returns the panorama's PSNR against `truth`, at the best whole-pixel offset near `expected`.
double psnr_against(const Image<Rgb>& truth, const Image<Rgba>& panorama, Point expected) {
    double best = 0;
    for (int i = 0; i < 9; ++i) {
        const int left = int(std::lround(expected.x)) + i % 3 - 1, top = int(std::lround(expected.y)) + i / 3 - 1;
        double squares = 0, count = 0;
        for (int y = 0; y < panorama.height(); ++y) {
            for (int x = 0; x < panorama.width(); ++x) {
                const Rgba a = panorama(x, y);
                const Rgb b = truth.view().clamped(left + x, top + y);
                if (a.a == 0) continue;
                squares += (a.r - b.r) * (a.r - b.r) + (a.g - b.g) * (a.g - b.g) + (a.b - b.b) * (a.b - b.b);
                count += 3;
            }
        }
        best = std::max(best, 10 * std::log10(255 * 255 * count / squares));
    }
    return best;
}

/// Warps a quadrilateral, whose corners run clockwise from its top left, to a picture of the given size.
Image<Rgb> warped_crop(Image<Rgb>& picture, const std::vector<cv::Point2f>& corners, Size size, double gain) {
    const auto right = float(size.width - 1), bottom = float(size.height - 1);
    const std::vector<cv::Point2f> frame{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}};
    Image<Rgb> crop(size);
    cv::Mat pixels(size.height, size.width, CV_8UC3, crop.data());
    cv::warpPerspective(cv::Mat(picture.height(), picture.width(), CV_8UC3, picture.data()), pixels,
                        cv::getPerspectiveTransform(corners, frame), pixels.size(), cv::INTER_LANCZOS4);
    pixels *= gain;
    return crop;
}

/// Returns the PSNR of a planar panorama that reaches equally far to either side, against one wide photo without
/// distortion.
double psnr_of_pan(const Image<Rgba>& panorama) {
    return psnr_against(
        TestCamera{.size = {round_up(panorama.width(), 2), round_up(panorama.height(), 2)}}.photograph(), panorama, {});
}

using Stitching = OnEachDevice;
ON_EACH_DEVICE(Stitching);

TEST_P(Stitching, WarpedCropsOfOnePictureStitchBack) {
    Image<Rgb> truth(Size{800, 400});
    DemoScene(truth.size(), {0, 0}).draw(0, {0.5f}, truth);
    std::vector<Image<Rgb>> crops;
    crops.push_back(warped_crop(truth, {{450, 20}, {785, 45}, {770, 385}, {440, 360}}, {360, 350}, 1 / 0.93));
    crops.push_back(warped_crop(truth, {{10, 50}, {340, 15}, {365, 375}, {30, 350}}, {340, 340}, 0.93));
    crops.push_back(warped_crop(truth, {{230, 30}, {569, 30}, {569, 369}, {230, 369}}, {340, 340}, 1));
    const Stitched result = stitch_on(device, crops);
    EXPECT_EQ(result.projection, PanoramaProjection::planar);
    EXPECT_NEAR(result.picture.width(), 776, 2);
    EXPECT_NEAR(result.picture.height(), 371, 2);
    const double decibels = psnr_against(truth, result.picture, {10, 15});
    RecordProperty("dB", std::to_string(decibels));
    EXPECT_GE(decibels, 32);
}

TEST_P(Stitching, TheOrderDoesNotMatter) {
    const Stitched one = stitch_on(device, shoot({{.pan = -20}, {}, {.pan = 20}}));
    const Stitched other = stitch_on(device, shoot({{}, {.pan = 20}, {.pan = -20}}));
    EXPECT_GT(psnr_of_pan(one.picture), 36);
    EXPECT_GT(psnr_of_pan(other.picture), 36);
    EXPECT_EQ(one.measured_k1, 0);
}

TEST_P(Stitching, TakesRollZoomAndOtherSizes) {
    const TestCamera middle{.focal = 240, .size = {260, 200}};
    const Image<Rgb> wide = TestCamera{.focal = middle.focal, .size = {760, 600}}.photograph();
    const std::vector<TestCamera> sweep{{.roll = 50},
                                        {.roll = 180, .size = {180, 240}},
                                        {.roll = -10, .focal = 390},
                                        {.focal = 170, .size = {200, 150}},
                                        {.focal = 560}};
    for (TestCamera camera : sweep) {
        camera.pan = 22;
        const Image<Rgba> result = stitch_on(device, shoot({middle, camera}), {PanoramaProjection::planar}).picture;
        int top = 0;
        while (result(0, top).a == 0) ++top;
        EXPECT_GT(result.width(), middle.size.width + 20);
        EXPECT_GT(psnr_against(wide, result, {250, float(200 - top)}), 28) << camera.roll << " " << camera.focal;
    }
}

TEST_P(Stitching, MeasuresADistortionOrTakesItAsGiven) {
    constexpr float kBarrel = -0.07f;
    const auto pictures = shoot({{.pan = -20, .k1 = kBarrel}, {.k1 = kBarrel}, {.pan = 20, .k1 = kBarrel}});
    EXPECT_NEAR(stitch_on(device, pictures).measured_k1, kBarrel, 0.005);
    EXPECT_GT(psnr_of_pan(stitch_on(device, pictures, {.distortion = Distortion{kBarrel}}).picture), 34);
    EXPECT_GT(psnr_of_pan(stitch_on(device, pictures, {}, TestCamera{.k1 = kBarrel}.intrinsics().lens()).picture), 34);
    EXPECT_LT(psnr_of_pan(stitch_on(device, pictures, {.distortion = Distortion{}}).picture), 28);
}

TEST_P(Stitching, AFullCircleClosesOnACylinder) {
    std::vector<TestCamera> sweep;  // None looks straight back, where the synthetic world has a seam of its own.
    for (int i = 0; i < 8; ++i)
        sweep.push_back({.pan = float(i * 3 % 8) * 45 + 20, .tilt = 8, .focal = 170, .k1 = -0.08f});
    const Stitched result = stitch_on(device, shoot(sweep));
    EXPECT_THAT(result.left_out, IsEmpty());
    EXPECT_EQ(result.projection, PanoramaProjection::cylindrical);
    EXPECT_NEAR(result.picture.width(), 360 * kDegree * 170, 3);
    const Rect filled = largest_opaque_rect(result.picture);
    EXPECT_EQ(filled.width, result.picture.width());
    EXPECT_GT(filled.height, 160);
    const auto column = [&](int x) { return result.picture.view().crop({x, filled.y, 1, filled.height}); };
    double least_alike = INFINITY;
    for (int x = 1; x < 40; ++x) least_alike = std::min(least_alike, psnr(column(x - 1), column(x)));
    const double across_the_ends = psnr(column(filled.width - 1), column(0));
    EXPECT_GT(across_the_ends, least_alike - 2);
}

TEST_P(Stitching, AMovingObjectAppearsWholeOrNotAtAll) {
    auto pictures = shoot({{}, {.pan = 20}});
    for (const Rect thing : {Rect{105, 20, 60, 30}, Rect{150, 70, 60, 30}, Rect{175, 125, 60, 30}}) {
        for (int i = 0; i < int(thing.size().area()); ++i) {
            pictures[0](thing.x + i % thing.width, thing.y + i / thing.width) = {255, 0, 255};
        }
    }
    const Image<Rgba> result = stitch_on(device, pictures).picture;
    int solid = 0, faint = 0;
    for (std::size_t i = 0; i < result.size().area(); ++i) {
        const Rgba pixel = result.data()[i];
        const int magenta = std::min(pixel.r, pixel.b) - pixel.g;
        solid += magenta > 240;
        faint += magenta > 150 && magenta <= 240;
    }
    EXPECT_EQ(solid % (60 * 30), 0);
    EXPECT_LT(faint, 10);
}

TEST_P(Stitching, LeavesOutWhatOverlapsNothing) {
    auto pictures = shoot({{.pan = 150}, {}, {.pan = 20}, {.size = {1, 1}}, {.size = {300, 7}}});
    pictures.push_back(make_image({200, 150}, [](int, int) { return Rgb{90, 90, 90}; }));
    EXPECT_THAT(stitch_on(device, pictures).left_out, ElementsAre(0, 3, 4, 5));
    EXPECT_THROW(stitch_on(device, shoot({{}, {.pan = 90}})), Error);
    EXPECT_THROW(stitch_on(device, shoot({{}})), Error);
    EXPECT_THROW(stitch_on(device, {}), Error);
}

TEST_P(Stitching, APhotographGivenTwiceComesBackUnchanged) {
    const Image<Rgb> original = TestCamera{}.photograph();
    EXPECT_TRUE(same_pixels(stitch_on(device, shoot({{}, {}})).picture,
                            make_image(original.size(), [&](int x, int y) { return opaque(original(x, y)); })));
}

TEST(Stitcher, RefusesTooMuchBeforeReadingAPixel) {
    Stitcher stitcher(Device::cpu());
    EXPECT_THROW(stitcher.stitch(std::vector(kMaxPhotographs + 1, StitchInput{{nullptr, 9, 9, 9}})), Error);
    EXPECT_THROW(stitcher.stitch(std::vector(15, StitchInput{{nullptr, 8192, 8192, 8192}})), Error);
}

TEST(Stitcher, CudaAgreesWithTheCpu) {
    SKIP_WITHOUT_CUDA();
    const auto pictures = shoot({{.pan = -30, .roll = 5}, {}, {.pan = 30, .focal = 330}});
    for (const PanoramaProjection projection : {PanoramaProjection::planar, PanoramaProjection::cylindrical}) {
        EXPECT_GT(psnr(stitch_on(Device::cuda(), pictures, {projection}).picture,
                       stitch_on(Device::cpu(), pictures, {projection}).picture),
                  45);
    }
}

Rect largest_in(const std::vector<std::string>& rows) {
    return largest_opaque_rect(make_image({int(rows[0].size()), int(rows.size())},
                                          [&](int x, int y) { return rows[y][x] == '#' ? opaque({}) : Rgba{}; }));
}

TEST(LargestOpaqueRect, AvoidsRaggedEdgesAndHoles) {
    EXPECT_EQ(largest_in({"..##...", ".######", "#######", "##.###."}), (Rect{1, 1, 6, 2}));
    EXPECT_EQ(largest_in({"##", "##"}), (Rect{0, 0, 2, 2}));
    EXPECT_EQ(largest_in({".."}), Rect{});
}

}  // namespace
}  // namespace midview::stitching
