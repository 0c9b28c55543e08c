#include "media/read/cut_detector.hpp"

#include <cmath>

#include "core/for_each_pixel.hpp"
#include "media/formats/colour_conversion.hpp"

namespace midview {
namespace {

constexpr Size kThumbnail = {24, 16};
constexpr int kSamplesPerCellSide = 8;

// A cut both changes the thumbnail and decorrelates it. Fast motion, fades and flashes change it too, but keep its
// broad pattern.
constexpr double kMinMeanChange = 12;
constexpr double kMaxCorrelation = 0.55;

/// One thread averages one thumbnail cell from an 8x8 grid of samples, so the cost does not depend on the frame's size.
template <class Pixels>
struct AverageCell {
    Pixels pixels;
    Lattice lattice;
    ImageView<Grey> thumbnail;

    MIDVIEW_HD void operator()(int x, int y) const {
        int sum = 0;
        for (int row = y * kSamplesPerCellSide; row < (y + 1) * kSamplesPerCellSide; ++row) {
            for (int column = x * kSamplesPerCellSide; column < (x + 1) * kSamplesPerCellSide; ++column) {
                sum += luma(pixels(lattice.at(column * lattice.size.width / (thumbnail.width * kSamplesPerCellSide),
                                              row * lattice.size.height / (thumbnail.height * kSamplesPerCellSide))));
            }
        }
        thumbnail(x, y) = Grey(sum / (kSamplesPerCellSide * kSamplesPerCellSide));
    }
};

/// Returns whether two thumbnails differ much on average and have a low normalised cross-correlation.
bool unrelated(const Image<Grey>& first, const Image<Grey>& second) {
    const double count = double(kThumbnail.area());
    double sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0, change = 0;
    for (std::size_t index = 0; index < kThumbnail.area(); ++index) {
        const double a = first.data()[index], b = second.data()[index];
        sum_a += a, sum_b += b, sum_aa += a * a, sum_bb += b * b, sum_ab += a * b;
        change += std::abs(a - b);
    }
    const double spread = std::sqrt((count * sum_aa - sum_a * sum_a) * (count * sum_bb - sum_b * sum_b));
    return change > kMinMeanChange * count && count * sum_ab - sum_a * sum_b <= kMaxCorrelation * spread;
}

}  // namespace

bool CutDetector::is_cut(const DecodedFrame& frame) {
    std::swap(thumbnail_, previous_);
    const Device pixel_device = frame.left.raster.memory == Memory::gpu ? device_ : Device::cpu();
    with_pixels(frame.left.raster, nullptr, [&](auto pixels) {
        const ImageView<Grey> cells = on_device_.resize(pixel_device, kThumbnail);
        for_each_pixel(pixel_device, kThumbnail, AverageCell<decltype(pixels)>{pixels, frame.left.lattice, cells});
    });
    copy(pixel_device, on_device_, thumbnail_.resize(pixel_device.staging_memory(), kThumbnail));
    pixel_device.synchronize();
    return std::exchange(previous_size_, frame.size) != frame.size || unrelated(thumbnail_, previous_);
}

}  // namespace midview
