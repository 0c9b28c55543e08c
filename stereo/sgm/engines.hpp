// The three engines that run SGM, and the arithmetic that they share so that all give the same bits. A label is a
// disparity minus the lowest of the range.
#pragma once

#include <vector>

#include "core/scratch.hpp"
#include "core/side_stream.hpp"
#include "stereo/cost/cost_volume.hpp"
#include "stereo/sgm/sgm_matcher.hpp"
#include "stereo/subpixel.hpp"

namespace midview::sgm {

/// The highest P2 with which one path's cost fits in a byte.
inline constexpr int kMaxP2 = 255 - kMaxVolumeCost;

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

/// A key holds a summed cost in its high half and the label in its low half. The least key is then the winner, and ties
/// go to the lowest label.
using Key = std::uint32_t;
inline constexpr std::uint8_t kNoKeyByte = 0x40;
/// This value is above every real key, and a real key can be added to it without overflow.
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

/// The settings and the range of one run, with the formulas that depend on them.
struct Config : SgmSettings {
    DisparityRange range;

    /// Returns P2, the penalty for a jump of more than one label. It is lower across an edge in the picture, where
    /// depth is likely to jump too.
    MIDVIEW_HD int jump_penalty(int grey_step) const {
        const int penalty = edge_step == 0 ? p2 : p2 * edge_step / (edge_step + grey_step);
        return penalty > p1 ? penalty : p1;
    }

    /// The uniqueness test. `runner_up` is the least sum that lies more than one label from the winner.
    MIDVIEW_HD bool is_unique(Key winner, int runner_up) const {
        return runner_up * (100 - uniqueness) >= sum_of(winner) * 100;
    }

    /// Returns the disparity of a winning key. `sum_at(label)` gives the sums for the sub-pixel fit.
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

/// The outputs of an engine.
struct Winners {
    ImageView<Disparity> left;
    /// The least key of each right pixel, with no gap between rows. The view is empty if no right map is wanted.
    ImageView<Key> right_keys;

    /// Sets every right key to kNoKey, from which an engine then lowers it.
    void reset_right_keys(const Device& device) const {
        device.fill_bytes(right_keys.data, kNoKeyByte, right_keys.size().area() * sizeof(Key));
    }
};

/// The CPU engine works on vectors of bytes. It stores the sums, and computes census costs as it aggregates.
class CpuEngine {
public:
    void match(const MatchTask& task, const Config& config, const Winners& winners);
    static std::size_t bytes_needed(Size size, int disparities, Cost cost);

private:
    EyeImages<CensusCode> census_;
    Buffer checkpoints_;
    Buffer costs_;
    Buffer sums_;
};

/// The general CUDA engine takes any settings. It stores a cost volume and the sums, and runs the paths one after
/// another.
class VolumeEngine {
public:
    void match(const Device& device, const MatchTask& task, const Config& config, const Winners& winners);
    static std::size_t bytes_needed(Size size, int disparities);

private:
    EyeImages<CensusCode> census_;
    Buffer costs_;
    Buffer sums_;
};

/// The fast CUDA engine takes only the usual settings, and stores no cost volume. fused/aggregation.cuh explains how.
class FusedEngine {
public:
    explicit FusedEngine(const Device& device) : scratch_(device) {}

    static bool supports(int disparities, Cost cost, const SgmSettings& settings);
    void match(const Device& device, const MatchTask& task, const Config& config, const Winners& winners);
    static std::size_t bytes_needed(Size size, int disparities, const SgmSettings& settings);

private:
    Scratch scratch_;
    std::vector<SideStream> axis_streams_;  ///< One for each axis but the rows.
};

}  // namespace midview::sgm
