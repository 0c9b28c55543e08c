// Fits a picture into an output whose size is fixed.
#pragma once

#include <opencv2/imgproc.hpp>

#include <algorithm>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// Returns a matrix that shares the pixels of a picture in host memory.
inline cv::Mat as_matrix(ImageView<const Rgb> picture) {
    return {picture.height, picture.width, CV_8UC3, const_cast<Rgb*>(picture.data), picture.stride * sizeof(Rgb)};
}

/// Copies a picture in host memory. If the sizes differ, it is scaled to fit, between black bars.
inline void letterbox(ImageView<const Rgb> picture, ImageView<Rgb> framed) {
    cv::Mat target = as_matrix(framed);
    if (picture.size() == framed.size()) return as_matrix(picture).copyTo(target);
    const double scale = std::min(double(framed.width) / picture.width, double(framed.height) / picture.height);
    const cv::Size fitted(std::max(cvRound(picture.width * scale), 1), std::max(cvRound(picture.height * scale), 1));
    const cv::Point corner((framed.width - fitted.width) / 2, (framed.height - fitted.height) / 2);
    target = cv::Scalar::all(0);
    cv::resize(as_matrix(picture), target({corner, fitted}), fitted, 0, 0,
               scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
}

}  // namespace midview
