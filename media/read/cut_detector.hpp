// Tells where one shot ends and another starts, on the reading thread, so that no later stage waits to learn of it.
#pragma once

#include "media/decoded_frame.hpp"

namespace midview {

class CutDetector {
public:
    /// The device is used only for frames that are already in its memory.
    explicit CutDetector(Device device) : device_(std::move(device)) {}

    /// Judges by this frame and the one before alone, so the answer does not depend on where reading began.
    bool is_cut(const DecodedFrame& frame);

private:
    Device device_;
    Image<Grey> on_device_;
    Image<Grey> thumbnail_;
    Image<Grey> previous_;
    Size previous_size_;
};

}  // namespace midview
