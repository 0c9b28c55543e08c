// The two-dimensional discrete Fourier transform: cuFFT on CUDA, and OpenCV's on the CPU.
#pragma once

#include <memory>

#include "core/image.hpp"

namespace midview {

struct alignas(8) Complex {
    float re, im;
};

/// For images of one size in the device's memory. Both ways work in place, and neither scales.
class Fourier {
public:
    virtual ~Fourier() = default;
    virtual void forward(Image<Complex>& image) = 0;
    virtual void inverse(Image<Complex>& image) = 0;
};

/// The first call for a CUDA device loads cuFFT, and throws an Error if it is not installed.
std::unique_ptr<Fourier> make_fourier(const Device& device, Size size);
std::unique_ptr<Fourier> make_cuda_fourier(const Device& device, Size size);

/// The next length that both transform quickly.
int fast_fourier_length(int length);

}  // namespace midview
