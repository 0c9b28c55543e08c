// Making and comparing images in host memory.
#pragma once

#include <gtest/gtest.h>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// `pixel(x, y)` gives each value.
template <class Pixel>
auto make_image(Size size, Pixel pixel) {
    Image<decltype(pixel(0, 0))> image(size);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) image(x, y) = pixel(x, y);
    }
    return image;
}

/// An endless texture with detail at several scales; each seed gives another.
Grey grey_texture(int x, int y, int seed = 0);
Rgba colour_texture(int x, int y, int seed = 0);

/// Of the three colour channels, in dB; infinite for equal pictures.
double psnr(ImageView<const Rgba> a, ImageView<const Rgba> b);
double psnr(ImageView<const Rgb> a, ImageView<const Rgb> b);

template <class T>
::testing::AssertionResult same_pixels(const Image<T>& actual, const Image<T>& expected) {
    if (actual.size() != expected.size()) return ::testing::AssertionFailure() << "the sizes differ";
    for (int y = 0; y < actual.height(); ++y) {
        for (int x = 0; x < actual.width(); ++x) {
            if (actual(x, y) == expected(x, y)) continue;
            return ::testing::AssertionFailure()
                   << "at (" << x << ", " << y << ") of " << actual.width() << "x" << actual.height() << ": "
                   << ::testing::PrintToString(actual(x, y)) << ", not " << ::testing::PrintToString(expected(x, y));
        }
    }
    return ::testing::AssertionSuccess();
}

}  // namespace midview
