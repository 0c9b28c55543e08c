// The rule-based synthesizer. It forward-warps both eyes' maps into each view, gathers the candidate surfaces at each
// pixel (candidates.hpp), weighs them by visibility and photo-consistency (evidence.hpp), and keeps the best two.
// Disocclusions are inpainted from the background beside them. shaders/rules/rules.glsl paints the plan.
// The CPU plans several pixels at a time with the same code (lanes.hpp).
#pragma once

#include "core/scratch.hpp"
#include "render/splat.hpp"
#include "render/synthesizer.hpp"

namespace midview {

/// One pixel of the plan, which is one RGBA16I texel. Shares run from 0 to 255.
struct alignas(8) PlanEntry {
    Disparity first;
    Disparity second;          ///< In a disocclusion, the offset to the pixel that is copied.
    std::uint8_t first_right;  ///< The right eye's share in the first surface's colour.
    std::uint8_t second_right;
    std::uint8_t second_share;  ///< The second surface's share in the pixel.
    std::uint8_t kind;          ///< One of the kinds in shaders/rules/rules.glsl.
};

class RuleSynthesizer final : public Synthesizer {
public:
    explicit RuleSynthesizer(Device device) : device_(std::move(device)), scratch_(device_) {}

    bool needs_disparity() const override { return true; }
    Plan plan(const Drawing& drawing, const RenderSettings& settings) override;

private:
    Device device_;
    Scratch scratch_;
    ImagePool<PlanEntry> plans_;
};

}  // namespace midview
