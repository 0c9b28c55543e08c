// GrabCut (Rother, Kolmogorov and Blake): segments the subject inside a box by its colour and, optionally, its depth.
#pragma once

#include <memory>
#include <vector>

#include "core/pool.hpp"
#include "core/stereo.hpp"

namespace midview {

/// A brush stroke that marks its pixels as certainly subject or certainly background.
struct Stroke {
    struct Point {
        int x = 0;
        int y = 0;
    };

    std::vector<Point> path;
    int radius = 3;
    bool subject = true;
};

struct Selection {
    Rect box;  ///< Everything outside the box is background, whatever the strokes say. It may exceed the picture.
    std::vector<Stroke> strokes = {};  ///< Later strokes paint over earlier ones.
};

class GrabCut {
public:
    explicit GrabCut(const Device& device);
    ~GrabCut();

    /// Queues the segmentation and returns a mask that is 255 on the subject and 0 elsewhere. All images lie in the
    /// device's memory. `disparity` is either empty or the picture's dense map, with values within `range`.
    SharedImage<Grey> cut(ImageView<const Rgba> picture, const Selection& selection,
                          ImageView<const Disparity> disparity = {}, DisparityRange range = {});

private:
    class Work;
    std::unique_ptr<Work> work_;
};

/// Makes the background of `picture` transparent black. Alpha falls off over the subject's outermost pixels, which hold
/// some of the background's colour. Both views must have the same size and lie in host memory.
void apply_mask(ImageView<const Grey> mask, ImageView<Rgba> picture);

}  // namespace midview
