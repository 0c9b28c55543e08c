// Brings a decoded frame onto the device, once, and converts its colour there.
#pragma once

#include <array>

#include "core/frame.hpp"
#include "core/side_stream.hpp"
#include "media/decoded_frame.hpp"
#include "media/formats/colour_conversion.hpp"

namespace midview {

class Uploader {
public:
    explicit Uploader(Device device) : device_(std::move(device)), copying_(device_) {}
    Uploader(const Uploader&) = delete;
    Uploader& operator=(const Uploader&) = delete;
    ~Uploader();

    /// Returns the eyes at their display size, with any maps that came with them. It only queues the work, and keeps
    /// the decoded pixels alive until that is done. It waits if three earlier uploads are still queued.
    Frame upload(const DecodedFrame& decoded);
    /// Returns one picture at a display size, in the same way.
    SharedImage<Rgba> upload(const Eye& eye, Size size);

private:
    struct InFlight {
        std::array<std::shared_ptr<const void>, 2> pixels;
        Fence done;
    };

    struct Planes {
        Buffer storage;
        Fence converted;
    };

    InFlight& next_in_flight(const Raster& first, const Raster& second = {});
    template <class Use>
    void on_device(const Raster& raster, Use use);
    void convert(const Raster& raster, const Eye& eye, ImageView<Rgba> result);

    Device device_;
    ToneMapCache tone_maps_;
    SideStream copying_;            ///< Copies need not wait for the work on earlier frames.
    std::array<Planes, 2> planes_;  ///< They take turns, so that one is filled while the other is converted.
    std::size_t copies_ = 0;
    Image<Rgba> unstretched_;
    ImagePool<Rgba> eyes_;
    ImagePool<Disparity> maps_;
    ImagePool<Nearness> depth_maps_;
    std::array<InFlight, 3> in_flight_;
    std::size_t uploads_ = 0;
};

/// Drops the alpha channel. Both images have one size and lie in host memory.
void drop_alpha(ImageView<const Rgba> from, ImageView<Rgb> to);

/// Returns one eye at its stored size, in host memory. It allocates and waits, so steady frames must not call it.
Image<Rgb> to_rgb(const Device& device, const Eye& eye);

}  // namespace midview
