// Shot boundary detection. It runs on the reading thread, so that no later stage has to wait for the answer.
#pragma once

#include "media/decoded_frame.hpp"
#include "media/read/thumbnailer.hpp"

namespace midview {

class CutDetector {
public:
    /// `device` is used only for frames that are already in GPU memory.
    explicit CutDetector(Device device) : thumbnailer_(std::move(device)) {}

    /// Returns whether `frame` starts a new shot, which includes a change between flat and stereo pictures. It compares
    /// thumbnails of this frame and the previous one only, so the answer does not depend on where reading began. It
    /// waits for the device.
    bool is_cut(const DecodedFrame& frame);

private:
    Thumbnailer thumbnailer_;
    Image<Grey> left_;
    Image<Grey> right_;
    Image<Grey> previous_left_;
    double previous_mismatch_ = 0;
    Size previous_size_;
};

}  // namespace midview
