// Motion-adaptive deinterlacing, at the rate of the frames.
#pragma once

#include "core/pool.hpp"
#include "media/raster.hpp"

namespace midview {

class Deinterlacer {
public:
    /// `device` is used only for pictures that are in GPU memory.
    explicit Deinterlacer(Device device) : device_(std::move(device)) {}

    /// Returns the picture at the instant of the field `kept`. The other field's rows stay where nothing has changed
    /// since the previous picture, and are interpolated elsewhere. It waits for the device.
    Raster deinterlace(const Raster& woven, Field kept);
    /// Forgets the previous picture, so that the next is interpolated throughout.
    void reset() { previous_ = {}; }

private:
    Device device_;
    Raster previous_;
    Pool<Buffer> buffers_;
};

}  // namespace midview
