// What a lens out of focus and a noisy sensor do to an eye in host memory.
#pragma once

#include <opencv2/imgproc.hpp>

#include "tests/support/images.hpp"

namespace midview {

inline Image<Rgba> blurred(const Image<Rgba>& eye, double sigma) {
    Image<Rgba> soft = to_host(Device::cpu(), eye.view());
    cv::Mat pixels(soft.height(), soft.width(), CV_8UC4, soft.data());
    cv::GaussianBlur(pixels, pixels, {}, sigma);
    return soft;
}

inline Image<Rgba> noisy(const Image<Rgba>& eye, double deviation) {
    cv::RNG random(1);
    return make_image(eye.size(), [&](int x, int y) {
        const double noise = random.gaussian(deviation);
        const auto level = [noise](int clean) { return cv::saturate_cast<Grey>(clean + noise); };
        return Rgba{level(eye(x, y).r), level(eye(x, y).g), level(eye(x, y).b), 255};
    });
}

}  // namespace midview
