// The built-in scene: balloons over a lake, seen from a terrace. Its depth and every view of it are known exactly.
#pragma once

#include <vector>

#include "core/stereo.hpp"
#include "media/demo/layer.hpp"

namespace midview {

/// Painted once, as flat layers; a frame only shifts and overlays them. Any thread may draw at any time.
class DemoScene {
public:
    /// The sky lies at the range's minimum, and the floor reaches its maximum at the bottom row.
    DemoScene(Size size, DisparityRange range);

    Size size() const { return size_; }
    DisparityRange range() const { return range_; }

    /// Position 0 is the left eye and 1 the right; the scene fills the frame from -1 to 2. Views are in host memory.
    void draw(double seconds, float position, ImageView<Rgb> view) const;
    /// Of the nearest surface that covers at least half of each pixel of that view.
    void draw_disparity(double seconds, float position, ImageView<Disparity> map) const;

private:
    Size size_;
    DisparityRange range_;
    std::vector<demo::Layer> layers_;  ///< From the back to the front.
};

}  // namespace midview
