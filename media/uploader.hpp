// Brings a decoded frame onto the device, once.
#pragma once

#include "core/stereo.hpp"
#include "media/frame.hpp"

namespace midview {

class Uploader {
public:
    explicit Uploader(Device device) : device_(std::move(device)) {}

    /// The eyes at their display size. Only queues the work: the frame must stay as it is until the device has done it.
    StereoPair upload(const StereoFrame& frame);

private:
    Device device_;
    Image<Rgb> packed_[2];
    Image<Rgba> eyes_[2];
};

}  // namespace midview
