// The arithmetic that defines SGM here, shared by every engine. A label is a disparity's place in the range, from 0.
#pragma once

#include "stereo/cost/census.hpp"
#include "stereo/sgm/sgm_matcher.hpp"
#include "stereo/subpixel.hpp"

namespace midview::sgm {

/// Costs run from 0 to this. Engines round the range up with labels of this cost: by induction along a path, such a
/// label never costs less than the last real one, so it changes no result.
inline constexpr int kMaxCost = kCensusBits;
/// Where the match would leave the picture.
inline constexpr int kNeutralCost = kNeutralCensusCost;
/// So that one path's cost fits a byte.
inline constexpr int kMaxP2 = 255 - kMaxCost;

struct Step {
    int x;
    int y;
};

/// Path 2n runs along axis n, and path 2n + 1 against it.
MIDVIEW_HD constexpr Step axis_step(int axis) {
    constexpr Step steps[] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}, {2, 1}, {2, -1}, {1, 2}, {1, -2}};
    return steps[axis];
}

MIDVIEW_HD constexpr Step path_step(int path) {
    const Step step = axis_step(path / 2);
    return path % 2 == 0 ? step : Step{-step.x, -step.y};
}

/// A summed cost above its label, so that the least key is the winner and ties go to the lowest label.
using Key = std::uint32_t;
inline constexpr std::uint8_t kNoKeyByte = 0x40;
/// Above every real key, with room to add one to it.
inline constexpr Key kNoKey = kNoKeyByte * 0x01010101u;

MIDVIEW_HD constexpr Key make_key(int sum, int label) {
    return Key(sum) << 16 | Key(label);
}
MIDVIEW_HD constexpr int sum_of(Key key) {
    return int(key >> 16);
}
MIDVIEW_HD constexpr int label_of(Key key) {
    return int(key & 0xffff);
}

struct Rules : SgmSettings {
    DisparityRange range;

    /// The price of a jump of more than one label. It falls across an edge in the picture, where depth may jump too.
    MIDVIEW_HD int jump_penalty(int grey_step) const {
        const int penalty = edge_step == 0 ? p2 : p2 * edge_step / (edge_step + grey_step);
        return penalty > p1 ? penalty : p1;
    }

    /// `rival` is the least sum more than one label from the winner's.
    MIDVIEW_HD bool is_unique(Key winner, int rival) const {
        return rival * (100 - uniqueness) >= sum_of(winner) * 100;
    }

    template <class SumAt>
    MIDVIEW_HD Disparity disparity_of(Key winner, SumAt sum_at) const {
        const int label = label_of(winner);
        int disparity = (range.min + label) * kSubpixels;
        if (subpixel && label > 0 && label < range.count() - 1) {
            disparity += subpixel_offset(sum_at(label - 1), sum_of(winner), sum_at(label + 1));
        }
        return Disparity(disparity);
    }
};

/// What an engine writes.
struct Winners {
    ImageView<Disparity> left;
    /// Each right pixel's least key, with no gap between rows. Empty if not wanted.
    ImageView<Key> right_keys;

    /// For an engine that lowers the keys bit by bit.
    void reset_right_keys(const Device& device) const {
        device.fill_bytes(right_keys.data, kNoKeyByte, right_keys.size().area() * sizeof(Key));
    }
};

}  // namespace midview::sgm
