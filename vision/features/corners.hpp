// Shi-Tomasi corners, judged against their own neighbourhood so that they spread over the whole picture.
#pragma once

#include "core/camera.hpp"
#include "vision/features/gradients.hpp"
#include "vision/features/list.hpp"

namespace midview {

struct CornerSettings {
    /// A corner is the strongest pixel this far around.
    int radius = 6;
    /// How many times the mean strength there it must have: faint corners on a plain wall pass, even clutter does not.
    float distinctness = 1.3f;
    /// The slope across its weaker direction, in grey levels a pixel, below which a corner is only noise.
    float noise_floor = 0.75f;
};

/// The radius that leaves about `count` corners in a picture that has detail everywhere.
int corner_radius_for(Size size, int count);

class CornerDetector {
public:
    /// At sub-pixel positions, in reading order of their cells. The list lasts until the next call.
    ListView<const Point> detect(const Device& device, ImageView<const Gradient> gradients,
                                 const CornerSettings& settings);

private:
    Image<std::uint16_t> strength_;
    ListBuilder<Point> corners_;
};

}  // namespace midview
