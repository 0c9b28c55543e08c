// A small stereo pair for the tests of the local and belief-propagation matchers, with a reference form of their costs.
#pragma once

// clang-format off
#include "stereo/cost/simd_targets.hpp"
#include <hwy/targets.h>
// clang-format on

#include <algorithm>
#include <cstdlib>

#include "stereo/cost/matching_cost.hpp"
#include "tests/support/images.hpp"

namespace midview {

/// The scene is a textured wall with nearer tiles in front of it, a blank patch where costs tie, and a little noise.
class MatchScene {
public:
    MatchScene(Size size, DisparityRange range) : size_(size), range_(range) {
        const auto paint = [](int x, int y) {
            return y % 40 > 30 && (x & 63) > 20 ? Rgba{90, 90, 90, 255} : colour_texture(x + 4096, y);
        };
        colour_[0] = make_image(size, [&](int x, int y) { return paint(x - true_disparity(x, y), y); });
        colour_[1] = make_image(size, [&](int x, int y) {
            Rgba pixel = paint(x, y);
            if (y % 40 <= 30) pixel.g ^= (x * 7 + y * 13) % 4;
            return pixel;
        });
        for (int eye = 0; eye < 2; ++eye) {
            grey_[eye] = make_image(size, [&](int x, int y) { return luma(colour_[eye](x, y)); });
            census_transform(Device::cpu(), grey_[eye], census_[eye].resize(Memory::host, size));
        }
    }

    Size size() const { return size_; }
    DisparityRange range() const { return range_; }

    /// Returns the true disparity of a left pixel.
    int true_disparity(int x, int y) const {
        return range_.min + (range_.count() - 1) * ((x / 48 + y / 40) % 3 == 2 ? 3 : 1) / 4;
    }

    int cost(Cost kind, int truncation, int left_x, int right_x, int y) const {
        const auto left = [&](const auto& eyes) { return eyes[0].view().clamped(left_x, y); };
        const auto right = [&](const auto& eyes) { return eyes[1].view().clamped(right_x, y); };
        if (kind == Cost::grey) return std::min(std::abs(left(grey_) - right(grey_)), truncation);
        if (kind == Cost::colour) return std::min(colour_distance(left(colour_), right(colour_)), 3 * truncation);
        const bool inside = std::min(left_x, right_x) >= 0 && std::max(left_x, right_x) < size_.width;
        return inside ? census_distance(left(census_), right(census_)) : kNeutralCensusCost;
    }

    /// Calls `match(task, map)` with views that lie inside wider images on the device, and returns the map.
    template <class Match>
    Image<Disparity> run(const Device& device, Cost kind, Match match) const {
        const Size wider{size_.width + 5, size_.height};
        const Rect part{3, 0, size_.width, size_.height};
        const auto place = [&]<class T>(const Image<T>& image) {
            Image<T> placed(device, wider);
            copy(device, image.view(), placed.view().crop(part));
            return placed;
        };
        const Image<Grey> grey[] = {place(grey_[0]), place(grey_[1])};
        const Image<Rgba> colour[] = {place(colour_[0]), place(colour_[1])};
        Image<Disparity> map(device, wider);
        fill_bytes(device, map, 0x55);
        match(
            MatchTask{GreyPair{grey[0], grey[1]}.crop(part), StereoPair{colour[0], colour[1]}.crop(part), range_, kind},
            map.view().crop(part));
        return to_host(device, map.view().crop(part));
    }

private:
    Size size_;
    DisparityRange range_;
    Image<Rgba> colour_[2];
    Image<Grey> grey_[2];
    Image<CensusCode> census_[2];
};

/// Calls `check` once for each instruction set that Highway could choose on this processor or a lesser one.
template <class Check>
void on_each_instruction_set(Check check) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        check();
    }
    hwy::SetSupportedTargetsForTest(0);
}

inline constexpr Cost kEveryCost[] = {Cost::grey, Cost::colour, Cost::census};

}  // namespace midview
