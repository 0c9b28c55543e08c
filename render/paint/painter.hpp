// The last stages of a frame, K4 and K5 and the display's composition, in either paradigm.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "render/glsl.hpp"
#include "render/picture.hpp"
#include "render/synthesis/material.hpp"

namespace midview {

/// Everything that a picture is painted from. The images lie on the device that planned it.
struct Drawing {
    glsl::Views views;
    Material material;
    /// Empty for the classic chain, which paints from the material's view_disparity.
    ImageView<const PlanEntry> plan;
    /// The views, if the device has painted them already.
    ImageView<const Rgba> painted;
    /// How the picture is made of the views, unless they are the picture as they lie.
    std::optional<glsl::Composition> composition;
};

/// A painter is also the picture that it painted last.
class Painter : public Picture {
public:
    virtual void paint(const Drawing& drawing) = 0;
    virtual void finish() = 0;
    virtual std::string description() const = 0;
};

/// Fragment shaders, with K5 under an early-Z mask.
std::unique_ptr<Painter> make_gl_painter(const Device& planner);
/// Pixel stages on `painter`, which need no OpenGL.
std::unique_ptr<Painter> make_stage_painter(const Device& planner, const Device& painter);

}  // namespace midview
