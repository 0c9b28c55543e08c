#include "rig/sphere/flat_window.hpp"

#include <opencv2/imgproc.hpp>

#include "rig/rig.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

using Kind = Projection::Kind;

constexpr Size kEye{480, 480};
constexpr double kRadians = std::numbers::pi / 180;
const Projection kVr180{.kind = Kind::equirectangular};
const Projection kFisheye{.kind = Kind::fisheye,
                          .left = -95,
                          .right = 95,
                          .circles = {{{0.48f, 0.51f, 0.46f, 0.46f}, {0.52f, 0.5f, 0.46f, 0.46f}}}};

cv::Vec3d direction(double yaw, double pitch) {
    const double across = std::cos(pitch * kRadians);
    return {across * std::sin(yaw * kRadians), std::sin(pitch * kRadians), across * std::cos(yaw * kRadians)};
}

/// Photographs a scene, which gives the colour along a ray from an origin. The eyes are one unit apart.
template <class Scene>
Image<Rgba> photograph(const Projection& projection, Side side, Scene scene) {
    return make_image(kEye, [&](int x, int y) {
        const cv::Vec3d origin(side == Side::left ? -0.5 : 0.5, 0, 0);
        const double u = (x + 0.5) / kEye.width, v = (y + 0.5) / kEye.height;
        if (projection.kind == Kind::equirectangular) {
            return scene(origin, direction(std::lerp(projection.left, projection.right, u),
                                           std::lerp(projection.top, projection.bottom, v)));
        }
        const ImageCircle circle = projection.circles[int(side)];
        const cv::Point2d at((u - circle.x) / circle.radius_x, (circle.y - v) / circle.radius_y);
        const double angle = cv::norm(at) * projection.right * kRadians;
        const cv::Point2d across = at * std::sin(angle) / cv::norm(at);
        return scene(origin, {across.x, across.y, std::cos(angle)});
    });
}

/// A textured sphere around the cameras, with a radius of 12 baselines.
Rgba dome(cv::Vec3d origin, cv::Vec3d ray) {
    const double along = origin.dot(ray);
    const cv::Vec3d hit = origin + ray * (std::sqrt(along * along + 144 - origin.dot(origin)) - along);
    const double scale = 300 / (12 + hit[2]);  // The texture is a stereographic map of the sphere.
    return colour_texture(int(1000 + scale * hit[0]), int(1000 + scale * hit[1]));
}

class FlatWindow : public OnEachDevice {
protected:
    /// Returns the bounding box in the window of a distant ball, 10 degrees wide, at which the window is aimed.
    cv::Rect aim_at_ball(const Projection& projection, Look look) const {
        const auto ball = [&](cv::Vec3d /*origin*/, cv::Vec3d ray) {
            const bool hit = ray.dot(direction(look.yaw, look.pitch)) > std::cos(5 * kRadians);
            return Rgba{Grey(255 * hit), 0, 0, 255};
        };
        const Image<Rgba> window = cut(device, photograph(projection, Side::right, ball), projection, look);
        Image<Grey> mask = make_image(kWindow, [&](int x, int y) { return Grey(window(x, y).r > 127); });
        return cv::boundingRect(cv::Mat(kWindow.height, kWindow.width, CV_8U, mask.data()));
    }

    static Image<Rgba> cut(const Device& on, const Image<Rgba>& eye, const Projection& projection, Look look) {
        Image<Rgba> window;
        cut_window(on, shared_on(on, eye), Side::right, projection, look, Resampling::bicubic,
                   window.resize(on, kWindow));
        return to_host(on, std::as_const(window).view());
    }

    static constexpr Size kWindow{400, 300};
};
ON_EACH_DEVICE(FlatWindow);

TEST(Arctangent, AgreesWithTheLibrarysAllTheWayRound) {
    for (float angle = -3.14f; angle < 3.14f; angle += 0.01f) {
        EXPECT_NEAR(arctangent(3 * std::sin(angle), 3 * std::cos(angle)), angle, 1e-6);
    }
    EXPECT_EQ(arctangent(0, 0), 0);
}

TEST_P(FlatWindow, ShowsWhatItIsAimedAtRoundAndInItsMiddle) {
    const Projection cropped{.kind = Kind::equirectangular, .left = -70, .right = 85, .top = 60, .bottom = -50};
    const Projection panorama{.kind = Kind::equirectangular, .left = -180, .right = 180};
    const auto check = [&](const Projection& projection, Look look) {
        const cv::Rect ball = aim_at_ball(projection, look);
        const double side = kWindow.width * std::tan(5 * kRadians) / std::tan(look.field_of_view / 2 * kRadians);
        EXPECT_NEAR(ball.width, side, 3);
        EXPECT_NEAR(ball.height, side, 3);
        EXPECT_NEAR(2 * ball.x + ball.width, kWindow.width, 3);
        EXPECT_NEAR(2 * ball.y + ball.height, kWindow.height, 3);
    };
    for (const Projection& projection : {kVr180, kFisheye, cropped, panorama}) {
        for (const Look look : {Look{}, Look{50, 0, 60}, Look{0, 45}, Look{-40, -30, 100}}) check(projection, look);
    }
    check(panorama, {178, 10});
}

TEST_P(FlatWindow, KeepsTheRowsOfBothEyesLevelWhereverItLooks) {
    for (const Projection& projection : {kVr180, kFisheye}) {
        const Eyes eyes{photograph(projection, Side::left, dome), photograph(projection, Side::right, dome)};
        Rig rig(device);
        for (const Look look : {Look{}, Look{40, 0}, Look{0, 50}, Look{-35, -35}}) {
            Frame frame = eyes.frame_on(device);
            std::optional<RigHistory> history;
            RigSettings settings;
            settings.look = look;
            rig.correct(frame, history, settings, projection);
            rig.measure_focus(eyes.frame_on(device), *history);
            EXPECT_EQ(frame.pair().size(), window_size(projection, kEye));
            EXPECT_GE(rig.report().inliers, 20);
            EXPECT_GE(10 * rig.report().inliers, 8 * std::ssize(rig.report().matches));
            EXPECT_LT(rig.report().vertical_error, 0.25);
            EXPECT_GT(rig.report().scene.value().max, 8);
            EXPECT_EQ(rig.report().distortion, 0);
        }
    }
}

TEST_P(FlatWindow, IsBlackBeyondTheEye) {
    const Image<Rgba> window = cut(device, blank_eyes(kEye, 200).left, kVr180, {70, 0, 120});
    EXPECT_EQ(window(200, 150).r, 200);
    EXPECT_EQ(window(390, 150).r, 0);
}

TEST_P(FlatWindow, HasTheBitsOfTheCpu) {
    if (!device.is_cuda()) GTEST_SKIP();
    const Image<Rgba> eye = bands(kEye, {0}).left;
    for (const Projection& projection : {kVr180, kFisheye}) {
        EXPECT_TRUE(
            same_pixels(cut(device, eye, projection, {33, -21}), cut(Device::cpu(), eye, projection, {33, -21})));
    }
}

}  // namespace
}  // namespace midview
