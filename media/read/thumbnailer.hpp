// Small grey pictures of an eye, for what the reading thread must know of the footage.
#pragma once

#include "media/raster.hpp"

namespace midview {

class Thumbnailer {
public:
    /// `device` is used only for eyes that are already in GPU memory.
    explicit Thumbnailer(Device device) : device_(std::move(device)) {}

    /// Fills `thumbnail`, which is in host memory. Each of its pixels is the mean of `samples` x `samples` of the
    /// eye's, so the cost does not depend on the eye's size. It waits for the device.
    void shrink(const Eye& eye, int samples, ImageView<Grey> thumbnail);

private:
    Device device_;
    Image<Grey> on_device_;
};

}  // namespace midview
