#include "vision/flow/motion.hpp"

#include <cmath>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

struct ColourMotion {
    MotionField field;
    float per_step;  ///< One 32nd of a field pixel, as a share of the full speed.
    ImageView<Rgba> picture;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Motion back = field.motion.clamped(x / field.reduction, y / field.reduction);
        const bool tracked = field.age.clamped(x / field.reduction, y / field.reduction) > 0;
        const auto u = float(-back.x), v = float(-back.y);
        const float speed = sqrtf(u * u + v * v);
        // The square root keeps slow motion visible beside fast motion.
        const float saturation = sqrtf(fminf(speed * per_step, 1));
        const float brightness = tracked ? 255 : 190;

        // Each primary is full within 60 degrees of its own direction, and zero from 120 degrees on.
        const auto channel = [&](float towards_x, float towards_y) {
            const float cosine = (u * towards_x + v * towards_y) / fmaxf(speed, 1);
            const float lack = fminf(fmaxf(0.5f - cosine, 0), 1);
            return std::uint8_t(rintf(brightness * (1 - saturation * lack)));
        };
        constexpr float kSin120 = 0.8660254f;
        picture(x, y) = {channel(1, 0), channel(-0.5f, kSin120), channel(-0.5f, -kSin120), 255};
    }
};

struct FillWhite {
    ImageView<Rgba> picture;
    MIDVIEW_HD void operator()(int x, int y) const { picture(x, y) = {255, 255, 255, 255}; }
};

}  // namespace

void colour_motion(const Device& device, const MotionField& field, float full_speed, ImageView<Rgba> picture) {
    if (field.empty()) return for_each_pixel(device, picture.size(), FillWhite{picture});
    const float per_step = float(field.reduction) / (kMotionSteps * full_speed);
    for_each_pixel(device, picture.size(), ColourMotion{field, per_step, picture});
}

}  // namespace midview
