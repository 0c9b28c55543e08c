// The classic chain of Rogmans, Dumont, Lafruit and Bekaert (2009), which the `paper` preset runs. It matches in the
// new view itself (K1 to K3), warps both eyes by that one map (K4), and fills where their colours differ (K5).
#pragma once

#include <functional>

#include "render/synthesizer.hpp"

namespace midview {
namespace glsl {
#include "shaders/classic/classic.glsl"
}  // namespace glsl

/// The plan of this synthesizer is the new view's disparity map. It draws one view at a time.
class ClassicSynthesizer final : public Synthesizer {
public:
    /// Returns the raw map of a frame in the pixel grid of the view at `position`.
    using MatchAtPosition = std::function<SharedImage<Disparity>(const Frame& frame, float position)>;

    explicit ClassicSynthesizer(Device device) : device_(std::move(device)) {}

    /// Sets the function that later plans match with.
    ClassicSynthesizer& matching_with(MatchAtPosition match) {
        match_ = std::move(match);
        return *this;
    }

    bool needs_disparity() const override { return false; }
    Plan plan(const Drawing& drawing, const RenderSettings& settings) override;

private:
    Device device_;
    MatchAtPosition match_;
    ImagePool<Disparity> scaled_maps_;
};

}  // namespace midview
