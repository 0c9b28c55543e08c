#include "media/read/thumbnailer.hpp"

#include "core/for_each_pixel.hpp"
#include "media/formats/colour_conversion.hpp"

namespace midview {
namespace {

/// One thread averages one thumbnail pixel from an evenly spaced grid of samples.
template <class Pixels>
struct AverageCell {
    Pixels pixels;
    Lattice lattice;
    int samples;
    ImageView<Grey> thumbnail;

    MIDVIEW_HD void operator()(int x, int y) const {
        int sum = 0;
        for (int row = y * samples; row < (y + 1) * samples; ++row) {
            for (int column = x * samples; column < (x + 1) * samples; ++column) {
                sum += luma(pixels(lattice.at(column * lattice.size.width / (thumbnail.width * samples),
                                              row * lattice.size.height / (thumbnail.height * samples))));
            }
        }
        thumbnail(x, y) = Grey(sum / (samples * samples));
    }
};

}  // namespace

void Thumbnailer::shrink(const Eye& eye, int samples, ImageView<Grey> thumbnail) {
    const Device device = eye.raster.memory == Memory::gpu ? device_ : Device::cpu();
    const ImageView<Grey> cells = on_device_.resize(device, thumbnail.size());
    with_pixels(eye.raster, nullptr, [&](auto pixels) {
        for_each_pixel(device, cells.size(), AverageCell<decltype(pixels)>{pixels, eye.lattice, samples, cells});
    });
    copy(device, on_device_, thumbnail);
    device.synchronize();
}

}  // namespace midview
