#include "app/window/pictures/cut_out.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// Two disparities this close belong to one surface.
constexpr int kSameSurface = 2 * kSubpixels;

/// A faint, even blue, on which black and grey subjects stand out as well.
MIDVIEW_HD Rgba dimmed(Rgba pixel) {
    const int level = luma(pixel) / 5;
    return {Grey(level + 16), Grey(level + 24), Grey(level + 44), 255};
}

struct DimBackground {
    StereoPair pair;
    EyePair<Disparity> maps;
    ImageView<const Grey> mask;  ///< The left eye's.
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

/// The disparities of the pixels that `wanted(x, y)` picks.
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

/// In pixels. There must be a disparity.
float percentile(std::vector<Disparity>& disparities, int percent) {
    const auto place = disparities.begin() + std::ssize(disparities) * percent / 100;
    std::nth_element(disparities.begin(), place, disparities.end());
    return float(*place) / kSubpixels;
}

}  // namespace

// How far the box moves depends on the subject's depth, which only the cut will tell. It is taken to lie in the nearer
// half of what the box shows, and the box is widened to hold all of that half.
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

Frame CutOut::set_off(const Frame& frame, const ViewBox& box) {
    const Frame eyes = dimmed_.get({frame.revisions(), box}, [&] {
        const DisparityPair maps = frame.maps();
        const Image<Disparity> map = to_host(device_, maps.left);
        const auto mask = cutter_.cut(frame.pair().left, {box_in_left_eye(box, map)}, maps.left, frame.range);
        SharedImage<Rgba> left, right;
        for_each_pixel(device_, mask.size(),
                       DimBackground{frame.pair(),
                                     {maps.left, maps.right},
                                     mask,
                                     left.allocate(eyes_, device_, mask.size()),
                                     right.allocate(eyes_, device_, mask.size())});

        host_mask_ = to_host(device_, mask);
        std::vector<Disparity> on_subject = gather(map, [&](int x, int y) { return host_mask_(x, y) != 0; });
        disparity_ = on_subject.empty() ? std::nullopt : std::optional(percentile(on_subject, 50));
        picture_ = frame.eye(Side::left).colour;
        return Frame(left, right);
    });
    Frame result = frame;
    for (Side side : kSides) result.eye(side).set_colour(eyes.eye(side).colour);
    return result;
}

Image<Rgba> CutOut::subject() const {
    Image<Rgba> pixels = to_host(device_, picture_);
    apply_mask(host_mask_, pixels);
    return pixels;
}

}  // namespace midview
