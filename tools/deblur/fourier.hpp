// The two-dimensional discrete Fourier transform: cuFFT on CUDA, and OpenCV's on the CPU.
#pragma once

#include <memory>

#include "core/image.hpp"

namespace midview {

struct alignas(8) Complex {
    float re, im;
};

/// Transforms images of one size in the device's memory. Both directions work in place, and neither normalises.
class Fourier {
public:
    virtual ~Fourier() = default;
    virtual void forward(Image<Complex>& image) = 0;
    virtual void inverse(Image<Complex>& image) = 0;
};

/// The first call for a CUDA device loads cuFFT, and throws an Error if it is not installed.
std::unique_ptr<Fourier> make_fourier(const Device& device, Size size);
std::unique_ptr<Fourier> make_cuda_fourier(const Device& device, Size size);

/// Returns the smallest length, at least `length`, that both libraries transform quickly.
int fast_fourier_length(int length);

}  // namespace midview
