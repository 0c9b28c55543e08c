#include "tools/deblur/deblur.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/error.hpp"
#include "media/demo/demo_scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

/// The photograph is cropped from a larger scene, so that light from outside has spread into it, as in a real one.
constexpr Rect kPhotograph{30, 24, 257, 171};

const Image<Rgb>& scene() {
    static const Image<Rgb> picture = [] {
        Image<Rgb> view(Size{400, 225});
        DemoScene(view.size(), {0, 0}).draw(0, {0.5f}, view);
        return view;
    }();
    return picture;
}

Image<Rgb> photograph(const PointSpread& psf, double noise) {
    const auto as_mat = [](const auto& image, int type) {
        return cv::Mat(image.height(), image.width(), type, const_cast<void*>(static_cast<const void*>(image.data())));
    };
    cv::Mat kernel, light, grain(scene().height(), scene().width(), CV_32FC3);
    cv::flip(as_mat(psf, CV_32F), kernel, -1);  // filter2D correlates.
    cv::filter2D(as_mat(scene(), CV_8UC3), light, CV_32F, kernel);
    cv::RNG(1).fill(grain, cv::RNG::NORMAL, 0, noise);
    Image<Rgb> whole(scene().size());
    cv::Mat(light + grain).convertTo(as_mat(whole, CV_8UC3), CV_8U);
    return to_host(Device::cpu(), whole.view().crop(kPhotograph));
}

/// Returns a hooked streak, which differs from its mirror image.
PointSpread shake() {
    return psf_from_picture(make_image({9, 9}, [](int x, int y) {
        return (y == 4 && x > 0) || (x == 8 && y > 4) ? Rgb{255, 255, 255} : Rgb{};
    }));
}

class Deblur : public OnEachDevice {
protected:
    /// Returns the gain in PSNR, in dB, over a part of the photograph.
    double gain(const PointSpread& psf, Rect part = {0, 0, kPhotograph.width, kPhotograph.height}) const {
        const Image<Rgb> blurred = photograph(psf, 1);
        const Image<Rgb> sharpened = deblur(device, blurred, psf, estimate_noise(blurred));
        const auto truth = scene().view().crop(kPhotograph).crop(part);
        return psnr(sharpened.view().crop(part), truth) - psnr(blurred.view().crop(part), truth);
    }
};
ON_EACH_DEVICE(Deblur);

TEST_P(Deblur, RegainsDetailFromEachKindOfBlur) {
    const double from_gaussian = gain(gaussian_psf(2));
    RecordProperty("dB", std::to_string(from_gaussian));
    EXPECT_GT(from_gaussian, 2);
    EXPECT_GT(gain(disc_psf(4)), 3);
    EXPECT_GT(gain(shake()), 5);
}

TEST_P(Deblur, BordersGainToo) {
    EXPECT_GT(gain(disc_psf(4), {0, kPhotograph.height - 8, kPhotograph.width, 8}), 1);
    EXPECT_GT(gain(disc_psf(4), {0, 0, 8, kPhotograph.height}), 1);
}

TEST_P(Deblur, DifferentOppositeSidesDoNotRing) {
    for (const Size size : {Size{1, 1}, Size{3, 90}, Size{97, 61}}) {
        const auto ramp = make_image(size, [](int x, int y) { return Rgb{Grey(20 + 2 * x), Grey(20 + 2 * y), 200}; });
        EXPECT_GT(psnr(deblur(device, ramp, gaussian_psf(2), 1), ramp), 48);
    }
}

TEST(DeblurNoise, IsMeasuredFromTheBlurredPicture) {
    for (const double noise : {1.0, 4.0}) {
        EXPECT_NEAR(estimate_noise(photograph(gaussian_psf(2), noise)), noise, 0.15 * noise);
    }
}

TEST(PsfFromPicture, RefusesABlackPicture) {
    EXPECT_THROW(psf_from_picture(make_image({5, 5}, [](int, int) { return Rgb{}; })), Error);
}

}  // namespace
}  // namespace midview
