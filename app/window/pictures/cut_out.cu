#include "app/window/pictures/cut_out.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// Two disparities this close belong to one surface.
constexpr int kSameSurface = 2 * kSubpixels;

/// Dims a pixel to a faint, even blue, against which black and grey subjects stand out too.
MIDVIEW_HD Rgba dimmed(Rgba pixel) {
    const int level = luma(pixel) / 5;
    return {Grey(level + 16), Grey(level + 24), Grey(level + 44), 255};
}

/// A thread dims one pixel of each eye. The right eye finds its mask through its own map.
struct DimBackground {
    StereoPair pair;
    EyePair<Disparity> maps;
    ImageView<const Grey> mask;  ///< The subject in the left eye.
    ImageView<Rgba> left;
    ImageView<Rgba> right;

    MIDVIEW_HD void operator()(int x, int y) const {
        left(x, y) = mask(x, y) ? pair.left(x, y) : dimmed(pair.left(x, y));
        // Background that the subject hides from the left eye also lands on the mask, but lies behind it.
        const int disparity = maps.right(x, y);
        const int left_x = x + whole_pixels(disparity);
        const bool on_subject = mask.clamped(left_x, y) && disparity + kSameSurface >= maps.left.clamped(left_x, y);
        right(x, y) = on_subject ? pair.right(x, y) : dimmed(pair.right(x, y));
    }
};

/// Returns the disparities of the pixels for which `wanted(x, y)` is true.
template <class Wanted>
std::vector<Disparity> gather(ImageView<const Disparity> map, Wanted wanted) {
    std::vector<Disparity> found;
    for (int y = 0; y < map.height; ++y) {
        for (int x = 0; x < map.width; ++x) {
            if (wanted(x, y)) found.push_back(map(x, y));
        }
    }
    return found;
}

/// Returns a percentile in pixels, and reorders `disparities`, which must not be empty.
float percentile(std::vector<Disparity>& disparities, int percent) {
    const auto place = disparities.begin() + std::ssize(disparities) * percent / 100;
    std::nth_element(disparities.begin(), place, disparities.end());
    return float(*place) / kSubpixels;
}

}  // namespace

// How far the box moves depends on the subject's depth, which is known only after the cut. The subject is assumed to
// lie in the nearer half of what the box shows, and the box is widened to hold all of that half.
Rect box_in_left_eye(const ViewBox& seen, ImageView<const Disparity> map) {
    const Rect box = seen.box;
    std::vector<Disparity> inside = gather(map, [&](int x, int y) {
        const float column = float(x - box.x) - seen.position * float(map(x, y)) / kSubpixels;
        return y >= box.y && y < box.y + box.height && column >= 0 && column < float(box.width);
    });
    if (inside.empty()) return box;
    const int far_shift = int(std::lround(seen.position * percentile(inside, 50)));
    const int near_shift = int(std::lround(seen.position * percentile(inside, 98)));
    return {box.x + std::min(far_shift, near_shift), box.y, box.width + std::abs(near_shift - far_shift), box.height};
}

CutOut SubjectCutter::cut(const Frame& frame, const ViewBox& box) {
    CutOut result = last_.get({frame.revisions(), box}, [&] {
        const DisparityPair maps = frame.maps();
        const Image<Disparity> map = to_host(device_, maps.left);
        const auto mask = grab_cut_.cut(frame.pair().left, {box_in_left_eye(box, map)}, maps.left, frame.range);
        SharedImage<Rgba> left, right;
        for_each_pixel(device_, mask.size(),
                       DimBackground{frame.pair(),
                                     {maps.left, maps.right},
                                     mask,
                                     left.allocate(eyes_, device_, mask.size()),
                                     right.allocate(eyes_, device_, mask.size())});

        const SharedImage<Grey> host_mask(to_host(device_, mask));
        std::vector<Disparity> on_subject = gather(map, [&](int x, int y) { return host_mask(x, y) != 0; });
        return CutOut{Frame(left, right), frame.eye(Side::left).colour, host_mask,
                      on_subject.empty() ? std::nullopt : std::optional(percentile(on_subject, 50))};
    });
    // Only the dimmed colours are cached. All else comes from this call's frame.
    const Frame eyes = std::exchange(result.dimmed, frame);
    for (Side side : kSides) result.dimmed.eye(side).set_colour(eyes.eye(side).colour);
    return result;
}

Image<Rgba> CutOut::subject(const Device& device) const {
    Image<Rgba> pixels = to_host(device, left_eye);
    apply_mask(mask, pixels);
    return pixels;
}

}  // namespace midview
