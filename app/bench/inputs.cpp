#include "app/bench/inputs.hpp"

#include <opencv2/imgproc.hpp>

#include "media/demo/demo_scene.hpp"
#include "media/formats/still.hpp"

namespace midview {
namespace {

constexpr double kDemoFramesASecond = 30;

cv::Mat as_mat(Image<Rgb>& image) {
    return {image.height(), image.width(), CV_8UC3, image.data()};
}

Image<Rgb> read_scaled(const std::string& path, Size size) {
    Image<Rgb> original = read_still(path);
    Image<Rgb> scaled(size);
    cv::resize(as_mat(original), as_mat(scaled), {size.width, size.height}, 0, 0, cv::INTER_AREA);
    return scaled;
}

}  // namespace

Bench::Input demo_input(Size size, int disparities) {
    // Made on first use: some rows bring their own input.
    return [size, disparities, scene = std::shared_ptr<DemoScene>()](int frame) mutable {
        if (!scene) scene = std::make_shared<DemoScene>(size, DisparityRange{0, disparities - 1});
        Bench::Eyes eyes{Image<Rgb>(size), Image<Rgb>(size)};
        scene->draw(frame / kDemoFramesASecond, 0, eyes.left);
        scene->draw(frame / kDemoFramesASecond, 1, eyes.right);
        return eyes;
    };
}

Bench::Input still_input(const std::string& left, const std::string& right, Size size) {
    return [=](int /*frame*/) { return Bench::Eyes{read_scaled(left, size), read_scaled(right, size)}; };
}

}  // namespace midview
