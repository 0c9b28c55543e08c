// Brings a decoded frame onto the device, once, and converts its colour there.
#pragma once

#include <array>

#include "core/stereo.hpp"
#include "media/decoded_frame.hpp"
#include "media/formats/colour_conversion.hpp"

namespace midview {

class Uploader {
public:
    explicit Uploader(Device device) : device_(std::move(device)) {}
    Uploader(const Uploader&) = delete;
    Uploader& operator=(const Uploader&) = delete;
    ~Uploader();

    /// The eyes at their display size. Only queues the work, and keeps the frame's pixels alive until it is done.
    StereoPair upload(const DecodedFrame& frame);
    /// The maps that came with the frame; a view is empty where none did.
    EyePair<Disparity> upload_disparity(const DecodedFrame& frame);

private:
    struct InFlight {
        std::array<std::shared_ptr<const void>, 2> pixels;
        Fence done;
    };

    Raster on_device(const Raster& raster, Buffer& storage);
    void convert(const Raster& raster, const Eye& eye, ImageView<Rgba> result);

    Device device_;
    ToneMapCache tone_maps_;
    Buffer planes_[2];
    Image<Rgba> unstretched_;
    Image<Rgba> eyes_[2];
    Image<Disparity> maps_[2];
    std::array<InFlight, 3> in_flight_;
    std::size_t uploads_ = 0;
};

/// Between images of one size in host memory.
void drop_alpha(ImageView<const Rgba> from, ImageView<Rgb> to);

/// One eye as it is stored, in host memory. It allocates and waits, so it is not for steady frames.
Image<Rgb> to_rgb(const Device& device, const Eye& eye);

}  // namespace midview
