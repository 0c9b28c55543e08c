// The learned synthesizer. It forward-warps both eyes' maps into each view (tile.hpp), and ViewNet then chooses where
// each eye is sampled, how the samples are blended and what colour is added (planes.hpp). Disocclusions are inpainted
// from the background beside them (inpainting.hpp). shaders/learned/learned.glsl paints the plan.
#pragma once

#include <memory>

#include "core/nn/weights.hpp"
#include "render/synthesizer.hpp"

namespace midview {

class LearnedSynthesizer final : public Synthesizer {
public:
    /// Copies ViewNet's weights to the device. Throws an Error if any of them is missing or has another shape.
    /// At most about `tile_pixels` are planned at once, which bounds the scratch buffers and changes no pixel. With 0,
    /// the limit is one that suits the device.
    LearnedSynthesizer(const Device& device, const nn::Weights& weights, int tile_pixels = 0);
    ~LearnedSynthesizer() override;

    bool needs_disparity() const override { return true; }
    Plan plan(const Drawing& drawing, const RenderSettings& settings) override;

private:
    class Network;
    std::unique_ptr<Network> network_;
};

}  // namespace midview
