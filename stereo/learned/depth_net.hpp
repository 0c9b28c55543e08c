// DepthNet: the learned refinement. It mends any matcher's raw maps, and says how far each pixel can be trusted.
// training/depth_net.py is its reference, and docs/training.md lists what each layer reads and writes.
#pragma once

#include <memory>

#include "core/frame.hpp"
#include "core/nn/weights.hpp"

namespace midview {

/// A DepthNet queues its work on one device, owns scratch buffers that only grow, and serves one thread at a time.
class DepthNet {
public:
    /// The estimator refines a picture of more pixels than this at a reduced size, which bounds the scratch buffers.
    static constexpr std::size_t kMaxPixels = 1 << 22;

    /// Copies the network's weights to the device. Throws an Error if any of them is missing or has another shape.
    DepthNet(const Device& device, const nn::Weights& weights);
    ~DepthNet();

    /// Gives the frame's eyes dense maps within `range`, made from `raw`, which may have unknown pixels. A confidence
    /// is 255 times the probability that the disparity is right to within one pixel.
    void refine(Frame& frame, EyePair<Disparity> raw, DisparityRange range);

private:
    class Network;
    std::unique_ptr<Network> network_;
};

}  // namespace midview
