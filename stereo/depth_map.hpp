// Turns the depth map that came with one picture into that picture's disparity.
#pragma once

#include "core/frame.hpp"

namespace midview {

class DepthMapFitter {
public:
    explicit DepthMapFitter(Device device) : device_(std::move(device)) {}

    /// Gives both eyes the frame's depth map at the picture's size, with its edges moved onto the picture's, and sets
    /// the range. The map's ends become disparities that are `parallax` pixels apart, one to each side of 0.
    void fit(Frame& frame, float parallax);

private:
    Device device_;
    Image<Disparity> passes_[2];
    ImagePool<Disparity> maps_;
};

}  // namespace midview
