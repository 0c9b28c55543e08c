// Moves pixels between the caller's memory and the pipeline's, converting them on the way.
#pragma once

#include <cstdint>

#include "api/caller_cuda.hpp"
#include "api/include/midview/midview.hpp"
#include "core/frame.hpp"
#include "core/pool.hpp"
#include "media/raster.hpp"
#include "render/picture.hpp"

namespace midview {

/// Every method throws a UsageError for an image that is described wrongly, before touching its pixels.
class Exchange {
public:
    explicit Exchange(Device device) : device_(std::move(device)) {}

    /// Returns a copy of the caller's image: in pinned memory, or on the GPU if the image was there.
    Raster take(const InputImage& from);
    /// Returns a copy of the caller's map in host memory.
    Image<Disparity> take(const InputDisparity& from);

    void give(const Picture& picture, const OutputImage& to);
    /// Writes one eye's map at the frame's full size. Black bars come out as unknown.
    void give(const Frame& frame, Side side, const DisparityImage& to);
    /// Writes that map's confidence, which is 0 on black bars.
    void give_confidence(const Frame& frame, Side side, const OutputImage& to);
    void give_occlusions(const Picture& picture, const OutputImage& to);

private:
    template <class CallerImage, class Work>
    void in_callers_order(const CallerImage& image, Work work);
    template <class CallerImage, class MakeStage>
    void write(const CallerImage& to, Size size, int pixel_bytes, MakeStage make_stage);
    void write_grey(ImageView<const Grey> grey, Rect content, Size size, const OutputImage& to);

    Device device_;
    StreamLink link_;
    Pool<Image<Rgb>> host_frames_;
    Pool<Image<Rgb>> gpu_frames_;
    Image<std::uint8_t> before_download_;
    // These two hold a picture that was not drawn on the device, on its way back there.
    Image<Rgb> drawn_elsewhere_;
    Image<Rgb> brought_back_;
    Image<Grey> occlusions_;
};

}  // namespace midview
