// A camera at the centre of a synthetic, textured sphere, and the photos that it takes.
#pragma once

#include <cmath>

#include "tests/support/images.hpp"
#include "tools/stitch/intrinsics.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview::stitching {

inline constexpr float kDegree = 0.017453293f;

struct TestCamera {
    float pan = 0;  ///< Pan, tilt and roll are in degrees.
    float tilt = 0;
    float roll = 0;
    float focal = 260;
    Size size{240, 180};
    float k1 = 0;

    Intrinsics intrinsics() const { return Intrinsics::centred(size, {.k1 = k1}); }
    float relative_focal() const { return focal / intrinsics().lens().focal.x; }

    Homography direction_to_ray() const {
        const auto turn = [](int from, int to, float degrees) {
            Homography rotation;
            rotation.m[from][from] = rotation.m[to][to] = std::cos(degrees * kDegree);
            rotation.m[from][to] = -(rotation.m[to][from] = std::sin(degrees * kDegree));
            return rotation;
        };
        const Homography zoom{{{relative_focal(), 0, 0}, {0, relative_focal(), 0}, {0, 0, 1}}};
        return zoom * turn(0, 1, roll) * turn(1, 2, tilt) * turn(0, 2, pan);
    }

    Image<Rgb> photograph() const {
        static const auto world = make_image({1100, 550}, [](int x, int y) { return colour_texture(x, y); });
        constexpr float kPixelsPerRadian = 175;
        const Intrinsics lens = intrinsics();
        const Homography back = direction_to_ray().inverse();
        return make_image(size, [&](int x, int y) {
            const Direction d = back * lens.unproject({float(x), float(y)});
            const Point at{550 + kPixelsPerRadian * std::atan2(d.x, d.z),
                           275 + kPixelsPerRadian * std::atan2(d.y, std::hypot(d.x, d.z))};
            return without_alpha(reexposed(interpolate<Bicubic>(world, at), {1, 1, 1}));
        });
    }
};

}  // namespace midview::stitching
