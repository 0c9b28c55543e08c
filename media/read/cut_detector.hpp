// Shot boundary detection. It runs on the reading thread, so that no later stage has to wait for the answer.
#pragma once

#include "media/decoded_frame.hpp"

namespace midview {

class CutDetector {
public:
    /// `device` is used only for frames that are already in GPU memory.
    explicit CutDetector(Device device) : device_(std::move(device)) {}

    /// Returns whether `frame` starts a new shot. It compares thumbnails of this frame and the previous one only, so
    /// the answer does not depend on where reading began. It waits for the device.
    bool is_cut(const DecodedFrame& frame);

private:
    Device device_;
    Image<Grey> on_device_;
    Image<Grey> thumbnail_;
    Image<Grey> previous_;
    Size previous_size_;
};

}  // namespace midview
