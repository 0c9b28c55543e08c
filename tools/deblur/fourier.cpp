#include "tools/deblur/fourier.hpp"

#include <opencv2/core.hpp>

namespace midview {
namespace {

class CpuFourier : public Fourier {
public:
    void forward(Image<Complex>& image) override { transform(image, 0); }
    void inverse(Image<Complex>& image) override { transform(image, cv::DFT_INVERSE); }

private:
    static void transform(Image<Complex>& image, int flags) {
        cv::Mat values(image.height(), image.width(), CV_32FC2, image.data());
        cv::dft(values, values, flags);
    }
};

}  // namespace

std::unique_ptr<Fourier> make_fourier(const Device& device, Size size) {
    if constexpr (kWithCuda) {
        if (device.is_cuda()) return make_cuda_fourier(device, size);
    }
    return std::make_unique<CpuFourier>();
}

int fast_fourier_length(int length) {
    return cv::getOptimalDFTSize(length);
}

}  // namespace midview
