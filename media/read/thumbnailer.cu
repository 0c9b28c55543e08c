#include "media/read/thumbnailer.hpp"

#include "core/for_each_team.hpp"
#include "media/formats/colour_conversion.hpp"

namespace midview {
namespace {

/// One team averages one thumbnail pixel from an evenly spaced grid of samples.
template <class Pixels>
struct AverageCell {
    Pixels pixels;
    Lattice lattice;
    int samples;
    ImageView<Grey> thumbnail;

    MIDVIEW_HD void operator()(Team team, int cell) const {
        const int x = cell % thumbnail.width, y = cell / thumbnail.width;
        int sum = 0;
        for (int sample = team.lane(); sample < samples * samples; sample += Team::kSize) {
            const int column = x * samples + sample % samples, row = y * samples + sample / samples;
            sum += luma(pixels(lattice.at(column * lattice.size.width / (thumbnail.width * samples),
                                          row * lattice.size.height / (thumbnail.height * samples))));
        }
        sum = team.sum(sum);
        if (team.leads()) thumbnail(x, y) = Grey(sum / (samples * samples));
    }
};

}  // namespace

void Thumbnailer::shrink(const Eye& eye, int samples, ImageView<Grey> thumbnail) {
    const Device device = eye.raster.memory == Memory::gpu ? device_ : Device::cpu();
    const ImageView<Grey> cells = on_device_.resize(device, thumbnail.size());
    with_pixels(eye.raster, nullptr, [&](auto pixels) {
        for_each_team(device, int(cells.size().area()),
                      AverageCell<decltype(pixels)>{pixels, eye.lattice, samples, cells});
    });
    copy(device, on_device_, thumbnail);
    device.synchronize();
}

}  // namespace midview
