// Notices when a dense match piles up at an end of its range, which means that the scene runs on past it.
#pragma once

#include "core/readback.hpp"
#include "rig/range.hpp"

namespace midview {

class PressureGauge {
public:
    /// Queues a look at maps that were matched over `range`.
    void start(const Device& device, const DisparityPair& maps, DisparityRange range);
    /// Waits for it if need be.
    Pressure collect() const;

private:
    Readback<int> counts_;
    int samples_ = 0;
};

}  // namespace midview
