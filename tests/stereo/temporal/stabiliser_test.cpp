#include "stereo/temporal/stabiliser.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

constexpr Size kSize{160, 96};
constexpr int kWall = 4;
constexpr int kBoard = 12;

/// A board before a wall, each at its own place.
struct Moment {
    int wall_shift = 0;
    int board_left = 50;
    int board_disparity = kBoard;
    Size size = kSize;

    bool on_board(int eye, int x, int y) const {
        const int across = x + eye * board_disparity - board_left;
        return across >= 0 && across < 48 && y >= 24 && y < 72;
    }
    Rgba colour(int eye, int x, int y) const {
        return on_board(eye, x, y) ? colour_texture(x + eye * board_disparity - board_left, y, 1)
                                   : colour_texture(x + eye * kWall + wall_shift, y);
    }
    int disparity(int eye, int x, int y) const { return kSubpixels * (on_board(eye, x, y) ? board_disparity : kWall); }
};

/// What the matcher is made to get wrong, in sixteenths of a pixel.
using Flaw = std::function<int(int x, int y)>;

int no_flaw(int /*x*/, int /*y*/) {
    return 0;
}

Flaw noise(int seed) {
    return [seed](int x, int y) { return int((unsigned(x * 73 + y * 151 + seed * 997) * 2654435761u) >> 24) % 13 - 6; };
}

int blotch(int x, int y) {
    return x >= 120 && x < 140 && y >= 30 && y < 60 ? 9 * kSubpixels : 0;
}

/// How a frame stands to the one before it.
enum class Succession { starts_shot, follows, replaces };

class Harness {
public:
    explicit Harness(const Device& device) : device_(device), stabiliser_(device) {}

    /// Returns how far the eye's result lies from the truth.
    Image<int> errors(const Moment& moment, const Flaw& flaw, Succession succession = Succession::follows,
                      const StabiliserSettings& settings = {}, int eye = 0) {
        Frame frame;
        for (int side : {0, 1}) {
            const auto image = [&](auto pixel) { return shared_on(device_, make_image(moment.size, pixel)); };
            frame.views.push_back(
                {.colour = image([&](int x, int y) { return moment.colour(side, x, y); }),
                 .disparity = image([&](int x, int y) { return Disparity(moment.disparity(side, x, y) + flaw(x, y)); }),
                 .confidence = image([](int, int) { return Confidence(200); })});
        }
        if (succession != Succession::replaces)
            previous_ = succession == Succession::follows ? history_ : StereoHistory{};
        history_ = stabiliser_.stabilise(frame, previous_, settings);
        const Image<Disparity> map = to_host(device_, frame.views[eye].disparity);
        return make_image(moment.size, [&](int x, int y) { return map(x, y) - moment.disparity(eye, x, y); });
    }

    MotionField motion() const { return history_.tracks.field(); }

private:
    Device device_;
    Stabiliser stabiliser_;
    StereoHistory previous_;
    StereoHistory history_;
};

double mean_error(const Image<int>& errors) {
    double sum = 0;
    for (std::size_t i = 0; i < errors.size().area(); ++i) sum += std::abs(errors.data()[i]);
    return sum / double(errors.size().area());
}

int count_wrong(const Image<int>& errors) {
    return int(std::count_if(errors.data(), errors.data() + errors.size().area(),
                             [](int error) { return std::abs(error) > kSubpixels / 2; }));
}

using Stabilising = OnEachDevice;
ON_EACH_DEVICE(Stabilising);

TEST_P(Stabilising, AveragesNoiseAwayInAPan) {
    for (const int eye : {0, 1}) {
        Harness harness(device);
        std::vector<double> errors;
        for (int t = 0; t < 8; ++t) {
            errors.push_back(mean_error(harness.errors({3 * t, 70 - 3 * t}, noise(t), Succession::follows, {}, eye)));
        }
        EXPECT_LT(errors.back(), 0.6 * errors.front());
    }
}

TEST_P(Stabilising, IgnoresAPassingBlotch) {
    Harness harness(device);
    for (int t = 0; t < 3; ++t) harness.errors({2 * t, 70 - 2 * t}, no_flaw);
    EXPECT_EQ(count_wrong(harness.errors({6, 64}, blotch)), 0);
}

TEST_P(Stabilising, GivesUpADisparityThatTheEyesContradict) {
    Harness harness(device);
    for (int t = 0; t < 2; ++t) harness.errors({}, blotch);
    for (int t = 0; t < 20; ++t) harness.errors({}, no_flaw);
    EXPECT_LT(count_wrong(harness.errors({}, no_flaw)), 30);
}

TEST_P(Stabilising, AMovingObjectLeavesNoTrail) {
    Harness harness(device);
    for (int t = 0; t < 8; ++t)
        EXPECT_LT(count_wrong(harness.errors({0, 30 + 7 * t}, no_flaw)), 48) << "under one column";
}

TEST_P(Stabilising, KeepsUpWithAnObjectThatComesNearer) {
    Harness harness(device);
    for (int t = 0; t < 8; ++t)
        EXPECT_LE(std::abs(harness.errors({0, 50, kBoard + t}, no_flaw)(74, 48)), kSubpixels / 4);
}

TEST_P(Stabilising, ACutForgetsThePast) {
    Harness harness(device);
    for (int t = 0; t < 3; ++t) harness.errors({}, no_flaw);
    EXPECT_TRUE(same_pixels(harness.errors({}, blotch, Succession::starts_shot), make_image(kSize, blotch)));
}

TEST_P(Stabilising, NoSteadinessChangesAndTracksNothing) {
    Harness harness(device);
    harness.errors({}, no_flaw);
    EXPECT_FALSE(harness.motion().empty());
    StabiliserSettings off;
    off.steadiness = 0;
    EXPECT_TRUE(same_pixels(harness.errors({}, blotch, Succession::follows, off), make_image(kSize, blotch)));
    EXPECT_TRUE(harness.motion().empty());
    EXPECT_TRUE(same_pixels(harness.errors({}, noise(1)), make_image(kSize, noise(1))));
}

TEST_P(Stabilising, AFrameThatIsDoneAgainCountsOnce) {
    Harness once(device), again(device);
    for (int t = 0; t < 3; ++t) {
        again.errors({2 * t}, blotch);
        EXPECT_TRUE(same_pixels(again.errors({2 * t}, noise(t), Succession::replaces), once.errors({2 * t}, noise(t))));
    }
}

TEST(Stabiliser, CudaEqualsTheCpu) {
    SKIP_WITHOUT_CUDA();
    Harness cpu(Device::cpu()), cuda(Device::cuda());
    for (const Size size : {Size{1, 1}, Size{97, 61}, Size{333, 187}}) {
        for (int t = 0; t < 5; ++t) {
            const Moment moment{t, 30 + 5 * t, kBoard + t / 2, size};
            const Flaw flaw = [t](int x, int y) { return noise(t)(x, y) + t % 2 * blotch(x, y); };
            EXPECT_TRUE(same_pixels(cuda.errors(moment, flaw), cpu.errors(moment, flaw)));
        }
    }
}

}  // namespace
}  // namespace midview
