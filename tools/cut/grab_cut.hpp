// GrabCut (Rother, Kolmogorov and Blake): the subject inside a box, by its colour and, if there is one, its depth.
#pragma once

#include <memory>
#include <vector>

#include "core/stereo.hpp"

namespace midview {

/// A brush line whose pixels are known to be the subject's or the background's.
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
    Rect box;  ///< All that lies outside is background, whatever the strokes say. It may reach past the picture.
    std::vector<Stroke> strokes = {};  ///< Later ones paint over earlier ones.
};

class GrabCut {
public:
    explicit GrabCut(const Device& device);
    ~GrabCut();

    /// Queues the work on views in the device's memory. The mask is 255 on the subject and 0 elsewhere, and lasts
    /// until the next call. `disparity` is the picture's own dense map, within `range`, or else empty.
    ImageView<const Grey> cut(ImageView<const Rgba> picture, const Selection& selection,
                              ImageView<const Disparity> disparity = {}, DisparityRange range = {});

private:
    class Work;
    std::unique_ptr<Work> work_;
};

}  // namespace midview
