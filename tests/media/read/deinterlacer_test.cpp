#include "media/read/deinterlacer.hpp"

#include "media/uploader.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

class Deinterlacing : public OnEachDevice {
protected:
    /// Returns the result for a picture that lies in the device's memory, as NVDEC's do.
    Image<Rgb> deinterlace(Image<Rgb> woven, Field kept) {
        const auto storage = std::make_shared<Buffer>();
        const Raster on_host(std::move(woven));
        Raster raster = on_host.copied_to(device, *storage, device.memory());
        raster.owner = storage;
        if (!deinterlacer) deinterlacer.emplace(device);
        return to_rgb(device, {deinterlacer->deinterlace(raster, kept), {raster.size}});
    }

    std::optional<Deinterlacer> deinterlacer;
};

TEST_P(Deinterlacing, InterpolatesWhatMovesAndKeepsWhatIsStill) {
    for (const Field kept : {Field::top, Field::bottom}) {
        // The left part is still, and the right part changes from field to field.
        const auto at = [](int instant, int x, int y) {
            return x < 16 ? without_alpha(colour_texture(x, y)) : Rgb{Grey(60 * instant), 7, Grey(x)};
        };
        const auto woven = [&](int instant) {
            return make_image({33, 17},
                              [&](int x, int y) { return at(instant + (y + (kept == Field::bottom)) % 2, x, y); });
        };
        deinterlacer.reset();
        EXPECT_EQ(deinterlace(woven(0), kept)(20, 8), at(0, 20, 8));
        EXPECT_TRUE(
            same_pixels(deinterlace(woven(2), kept), make_image({33, 17}, [&](int x, int y) { return at(2, x, y); })));
    }
}

ON_EACH_DEVICE(Deinterlacing);

}  // namespace
}  // namespace midview
