// One run of belief propagation, as both back ends take it.
//
// A label is a disparity less the range's lowest. A coarser pixel's data cost is the sum of its 2x2 children's, less
// its own minimum and cut off at kMostCost. Iteration t updates the pixels where x + y + t is even. A pixel's outgoing
// messages start as its parent's; those from outside the picture say nothing. Ties go to the lowest label.
#pragma once

#include "stereo/bp/bp_settings.hpp"
#include "stereo/cost/cost_rows.hpp"

namespace midview::bp {

/// Data costs and messages are stored in bytes.
inline constexpr int kMostCost = 255;

enum Direction { kUp, kDown, kLeft, kRight, kDirections };

MIDVIEW_HD constexpr int opposite(int direction) {
    return direction ^ 1;
}
MIDVIEW_HD constexpr int step_x(int direction) {
    return (direction == kRight) - (direction == kLeft);
}
MIDVIEW_HD constexpr int step_y(int direction) {
    return (direction == kDown) - (direction == kUp);
}

/// Level 0 is the picture.
inline Size level_size(Size picture, int level) {
    return {ceil_div(picture.width, 1 << level), ceil_div(picture.height, 1 << level)};
}

/// How many labels away a message's best label can still hold it under the limit.
inline int reach(const BpSettings& settings) {
    return (settings.smoothness_limit - 1) / settings.smoothness;
}

/// A run of bytes for each pixel of a level: its data costs, or the messages that it sends in each direction. Labels
/// are padded to whole vectors with ones that have the worst data cost, and so neither win nor sway the others.
struct Volume {
    std::uint8_t* bytes = nullptr;
    Size size;
    int pixel_bytes = 0;

    std::size_t total_bytes() const { return size.area() * pixel_bytes; }
    MIDVIEW_HD std::uint8_t* at(int x, int y) const {
        return bytes + std::size_t(unsigned(y * size.width + x)) * unsigned(pixel_bytes);
    }
};

/// Where each level's volumes lie in one buffer. The finest data costs are made last, over what is dead by then.
struct Pyramid {
    /// A null `storage` only measures. `labels` is the padded count.
    Pyramid(std::byte* storage, Size picture, int labels, int levels, bool with_finest_messages);

    Volume data[kMaxBpLevels];
    Volume messages[kMaxBpLevels + 1];  ///< The coarsest level's parent has no bytes.
    std::size_t total_bytes = 0;
};

struct Problem {
    CostImages images;
    DisparityRange range;
    BpSettings settings;
    ImageView<Disparity> map;
};

std::size_t bytes_on_cpu(Size size, int disparities, const BpSettings& settings);
void solve_on_cpu(const Problem& problem, const CostRows& costs, std::byte* storage);

std::size_t bytes_on_cuda(const Device& device, Size size, int disparities, const BpSettings& settings);
void solve_on_cuda(const Device& device, const Problem& problem, std::byte* storage);

}  // namespace midview::bp
