// The description of one run of belief propagation, which its CPU and CUDA back ends share.
//
// A label is a disparity minus the lowest of the range. A coarser pixel's data cost is the sum of its 2x2 children's,
// minus the minimum of that sum and truncated at kMaxCost. Iteration t updates the pixels where x + y + t is even. A
// pixel's outgoing messages start as its parent's, and messages from outside the picture are zero. Ties go to the
// lowest label.
#pragma once

#include "stereo/bp/bp_matcher.hpp"

namespace midview::bp {

/// Data costs and messages are stored in bytes.
inline constexpr int kMaxCost = 255;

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

/// Returns the size of a pyramid level. Level 0 has the picture's size.
inline Size level_size(Size picture, int level) {
    return {ceil_div(picture.width, 1 << level), ceil_div(picture.height, 1 << level)};
}

/// Returns the greatest distance in labels at which the smoothness cost is still under its limit.
inline int reach(const BpSettings& settings) {
    return (settings.smoothness_limit - 1) / settings.smoothness;
}

/// A view of a run of bytes for each pixel of a level: either its data costs or the messages that it sends in each
/// direction. The labels are padded to whole vectors. Padding has the worst data cost, so it neither wins nor affects
/// real labels.
struct Volume {
    std::uint8_t* bytes = nullptr;
    Size size;
    int pixel_bytes = 0;

    std::size_t total_bytes() const { return size.area() * pixel_bytes; }
    MIDVIEW_HD std::uint8_t* at(int x, int y) const {
        return bytes + std::size_t(unsigned(y * size.width + x)) * unsigned(pixel_bytes);
    }
};

/// The layout of every level's volumes in one buffer. The finest data costs are computed last, and overwrite volumes
/// that are no longer needed by then.
struct VolumePyramid {
    /// With a null `storage`, only total_bytes is of use. `labels` includes the padding.
    VolumePyramid(std::byte* storage, Size picture, int labels, int levels, bool with_finest_messages);

    Volume data[kMaxBpLevels];
    Volume messages[kMaxBpLevels + 1];  ///< The entry above the coarsest level has null bytes.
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
