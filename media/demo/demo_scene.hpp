// One flat, moving picture of the demo scene, and how it lands in a row of a view.
#pragma once

#include <span>
#include <vector>

#include "core/stereo.hpp"

namespace midview::demo {

/// A sine wave of time.
struct Swing {
    double amplitude = 0;
    double period = 1;  ///< Seconds.
    double phase = 0;   ///< Turns.

    double at(double seconds) const;
};

/// Depth as a share of the scene's range, from 0 at the sky to 1 at the nearest point. A floor has a slope.
struct Nearness {
    double at_top = 0;
    double per_row = 0;

    double at(double row) const { return at_top + per_row * row; }
};

struct Layer {
    /// Premultiplied, inside a clear border of one pixel.
    Image<Rgba> sprite;
    /// Pixels from the top left of the middle view to that of the sprite at rest.
    int left = 0;
    int top = 0;
    Swing across;
    Swing down;
    Nearness nearness;  ///< By the view's row.
};

struct Viewpoint {
    double seconds = 0;
    float position = 0;
    DisparityRange range;
    double dolly = 0;  ///< Pixels by which the camera's travel has moved the nearest point.
};

/// The part of a layer that one row of a view shows.
struct LayerRow {
    int first = 0;  ///< The view's column of pixels[0].
    std::span<const Rgba> pixels;
    Disparity disparity = 0;
};

/// Resamples into `scratch`, which is as long as the view's row. Shifts are whole sixteenths of a pixel, so the eyes
/// differ by exactly the disparity.
LayerRow sample_row(const Layer& layer, const Viewpoint& viewpoint, int y, std::span<Rgba> scratch);

/// The camera's slow travel from side to side, in frame heights at the nearest point.
inline constexpr Swing kDolly{0.05, 19};

/// Paints the layers for a frame of that size, from the back to the front.
std::vector<Layer> stage_layers(Size frame, DisparityRange range);

}  // namespace midview::demo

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
