// The three ways of running SGM. All give the same bits.
#pragma once

#include <optional>
#include <vector>

#include "stereo/sgm/cost_volume.hpp"

namespace midview::sgm {

/// On the CPU, in vectors of bytes. Stores the sums; census costs are computed on the way.
class CpuEngine {
public:
    void match(const MatchTask& task, const Rules& rules, const Winners& winners);
    static std::size_t bytes_needed(Size size, int disparities, Cost cost);

private:
    Image<CensusCode> codes_[2];
    Image<std::uint8_t> right_planes_;
    Buffer costs_;
    Buffer sums_;
};

/// On CUDA, for any settings: stores costs and sums, and runs the paths one after another.
class VolumeEngine {
public:
    void match(const Device& device, const MatchTask& task, const Rules& rules, const Winners& winners);
    static std::size_t bytes_needed(Size size, int disparities);

private:
    Image<CensusCode> codes_[2];
    Buffer costs_;
    Buffer sums_;
};

/// On CUDA, for the usual settings, in a third of the time and memory: see fused/walk.cuh.
class FusedEngine {
public:
    static bool supports(int disparities, Cost cost, const SgmSettings& settings);
    void match(const Device& device, const MatchTask& task, const Rules& rules, const Winners& winners);
    static std::size_t bytes_needed(Size size, int disparities, int paths);

private:
    /// A stream on which one axis runs beside the others.
    struct Branch {
        Device device;
        Fence done;
    };

    Buffer storage_;
    /// The picture's size and the labels a lane for which the padding in storage_ was cleared.
    std::optional<std::pair<Size, int>> cleared_for_;
    Fence prepared_;
    std::vector<Branch> branches_;
};

}  // namespace midview::sgm
