#include "media/read/cut_detector.hpp"

#include <cmath>

#include "core/for_each_pixel.hpp"
#include "media/formats/colour_conversion.hpp"

namespace midview {
namespace {

constexpr Size kThumbnail = {24, 16};
constexpr int kSamplesACellSide = 8;

// Fast motion changes a thumbnail but keeps its broad pattern, and so do a fade and a flash. A cut keeps neither.
constexpr double kLeastChange = 12;
constexpr double kMostCorrelation = 0.55;

template <class Pixels>
struct AverageCell {
    Pixels pixels;
    Lattice lattice;
    ImageView<Grey> thumbnail;

    MIDVIEW_HD void operator()(int x, int y) const {
        int sum = 0;
        for (int row = y * kSamplesACellSide; row < (y + 1) * kSamplesACellSide; ++row) {
            for (int column = x * kSamplesACellSide; column < (x + 1) * kSamplesACellSide; ++column) {
                sum += luma(pixels(lattice.at(column * lattice.size.width / (thumbnail.width * kSamplesACellSide),
                                              row * lattice.size.height / (thumbnail.height * kSamplesACellSide))));
            }
        }
        thumbnail(x, y) = Grey(sum / (kSamplesACellSide * kSamplesACellSide));
    }
};

bool unrelated(const Image<Grey>& first, const Image<Grey>& second) {
    const double count = double(kThumbnail.area());
    double sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0, change = 0;
    for (std::size_t index = 0; index < kThumbnail.area(); ++index) {
        const double a = first.data()[index], b = second.data()[index];
        sum_a += a, sum_b += b, sum_aa += a * a, sum_bb += b * b, sum_ab += a * b;
        change += std::abs(a - b);
    }
    const double spread = std::sqrt((count * sum_aa - sum_a * sum_a) * (count * sum_bb - sum_b * sum_b));
    return change > kLeastChange * count && count * sum_ab - sum_a * sum_b <= kMostCorrelation * spread;
}

}  // namespace

bool CutDetector::is_cut(const DecodedFrame& frame) {
    std::swap(thumbnail_, previous_);
    const Device holder = frame.left.raster.memory == Memory::gpu ? device_ : Device::cpu();
    with_pixels(frame.left.raster, nullptr, [&](auto pixels) {
        const ImageView<Grey> cells = on_device_.resize(holder, kThumbnail);
        for_each_pixel(holder, kThumbnail, AverageCell<decltype(pixels)>{pixels, frame.left.lattice, cells});
    });
    copy(holder, on_device_, thumbnail_.resize(holder.staging_memory(), kThumbnail));
    holder.synchronize();
    return std::exchange(previous_size_, frame.size) != frame.size || unrelated(thumbnail_, previous_);
}

}  // namespace midview
