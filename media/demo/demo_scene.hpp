// The built-in scene: balloons over a lake, seen from a terrace. Its disparity and every view of it are known exactly.
#pragma once

#include <algorithm>
#include <vector>

#include "core/camera.hpp"
#include "core/stereo.hpp"

namespace midview::demo {

/// A sinusoidal motion.
struct Oscillation {
    double amplitude = 0;
    double period = 1;  ///< In seconds.
    double phase = 0;   ///< In cycles.

    double at(double seconds) const;
};

/// A layer's disparity as a linear function of the row. Values are fractions of the scene's range, from 0 at the sky to
/// 1 at the nearest point. Only floors have a slope.
struct DisparityPlane {
    double at_top = 0;
    double per_row = 0;

    double at(double row) const { return at_top + per_row * row; }
};

/// One flat, moving picture of the scene.
struct Layer {
    /// The pixels have premultiplied alpha and a transparent border of one pixel.
    Image<Rgba> sprite;
    /// The position of the sprite's top left corner in the middle view, in pixels, when the layer is at rest.
    int left = 0;
    int top = 0;
    Oscillation across;
    Oscillation down;
    DisparityPlane plane;  ///< Its rows are those of the view.
};

/// The camera's slow travel from side to side, measured in frame heights at the nearest point.
inline constexpr Oscillation kDolly{0.05, 19};

/// Paints the scene's layers for a frame of the given size, and returns them from back to front.
std::vector<Layer> paint_layers(Size frame, DisparityRange range);

}  // namespace midview::demo

namespace midview {

/// The scene is painted once as flat layers, and drawing a view only shifts and composites them. It is immutable, so
/// any thread may draw at any time.
class DemoScene {
public:
    /// The sky has the range's minimum disparity, and the floor reaches its maximum at the bottom row.
    DemoScene(Size size, DisparityRange range);

    Size size() const { return size_; }
    DisparityRange range() const { return range_; }
    Optics optics() const { return {float(std::max(size_.width, size_.height)), {}, float(range_.min), true}; }

    /// Draws a view into host memory, with the plane of zero disparity held still. The scene fills the frame from every
    /// place that `--viewpoint` takes.
    void draw(double seconds, const Camera& place, ImageView<Rgb> view) const;
    /// Draws the view's ground-truth disparity: that of the nearest surface that covers at least half of each pixel.
    void draw_disparity(double seconds, const Camera& place, ImageView<Disparity> map) const;

private:
    Size size_;
    DisparityRange range_;
    std::vector<demo::Layer> layers_;  ///< The layers are ordered from back to front.
};

}  // namespace midview
