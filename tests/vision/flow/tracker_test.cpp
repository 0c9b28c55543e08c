#include <cmath>
#include <optional>

#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/images.hpp"
#include "vision/flow/motion.hpp"
#include "vision/flow/tracker.hpp"
#include "vision/imgproc/imgproc.hpp"

namespace midview {
namespace {

constexpr Size kSize{240, 160};

Image<Grey> texture_from(Size size, int left, int top, int seed = 0) {
    return make_image(size, [=](int x, int y) { return grey_texture(left + x, top + y, seed); });
}

/// Returns a textured square over a still background.
Image<Grey> square_at(int left) {
    return make_image(kSize, [=](int x, int y) {
        const bool inside = x >= left && x < left + 60 && y >= 50 && y < 110;
        return inside ? grey_texture(x - left, y, 1) : grey_texture(x, y);
    });
}

struct Field {
    Field(const Device& device, const MotionField& field)
        : motion(to_host(device, field.motion)), age(to_host(device, field.age)) {}

    /// Returns the share of the pixels in `part` that pass the test.
    template <class Test>
    double share(Rect part, Test test) const {
        int count = 0;
        for (int y = part.y; y < part.y + part.height; ++y) {
            for (int x = part.x; x < part.x + part.width; ++x) count += test(motion(x, y), age(x, y));
        }
        return count / double(part.size().area());
    }
    double share_near(Rect part, double x, double y, double tolerance) const {
        return share(part, [=](Motion back, Age) {
            return std::hypot(double(back.x) / kMotionSteps - x, double(back.y) / kMotionSteps - y) <= tolerance;
        });
    }
    double share_aged(Rect part, int frames) const {
        return share(part, [=](Motion, Age found) { return found == frames; });
    }

    Image<Motion> motion;
    Image<Age> age;
};

/// Tracks one clip, a frame at a time.
struct Clip {
    explicit Clip(const Device& on) : device(on), tracker(on) {}

    Field next(const Image<Grey>& frame) {
        tracks = tracker.track(to_device(device, frame.view()), tracks);
        return {device, tracks.field()};
    }

    Device device;
    Tracker tracker;
    Tracks tracks;
};

class Tracking : public OnEachDevice {
protected:
    Field start(const Image<Grey>& frame) { return clip.emplace(device).next(frame); }
    Field next(const Image<Grey>& frame) { return clip->next(frame); }

    std::optional<Clip> clip;
};
ON_EACH_DEVICE(Tracking);

TEST_P(Tracking, FollowsSixtyPixelsAFrame) {
    constexpr Size kWide{400, 240};
    start(texture_from(kWide, 0, 0));
    const Field field = next(texture_from(kWide, 53, -29));
    EXPECT_GT(field.share_near({0, 40, 330, 200}, 53, -29, 0.25), 0.97);
    EXPECT_GT(field.share_aged({350, 0, 50, 240}, 0), 0.9) << "content from outside has no tracker";
}

TEST_P(Tracking, MeasuresFractionsOfAPixel) {
    const auto quarter_size = [](int left, int top) {
        return make_image({96, 64}, [=](int x, int y) {
            int sum = 32;  // Each pixel averages twice its width, as a lens would.
            for (int i = 0; i < 64; ++i) sum += grey_texture(left + 4 * x + i % 8, top + 4 * y + i / 8);
            return Grey(sum / 64);
        });
    };
    start(quarter_size(0, 0));
    EXPECT_GT(next(quarter_size(5, -2)).share_near({4, 4, 88, 56}, 1.25, -0.5, 0.15), 0.95);
}

TEST_P(Tracking, TrackersAgeAndDisoccludedPixelsStartAnew) {
    EXPECT_EQ(start(square_at(40)).share_aged({0, 0, kSize.width, kSize.height}, 0), 1);
    next(square_at(52));
    next(square_at(64));
    const Field field = next(square_at(76));
    const Rect square{84, 58, 44, 44}, background{160, 0, 80, 160}, uncovered{66, 56, 8, 48};
    EXPECT_GT(field.share_near(square, -12, 0, 0.25), 0.97);
    EXPECT_GT(field.share_aged(square, 3), 0.97);
    EXPECT_GT(field.share_near(background, 0, 0, 0.1), 0.99);
    EXPECT_GT(field.share_aged(background, 3), 0.99);
    EXPECT_GT(field.share_aged(uncovered, 0), 0.9);
}

TEST_P(Tracking, DropsTrackersWhenThePictureChanges) {
    start(texture_from(kSize, 0, 0));
    EXPECT_GT(next(texture_from(kSize, 0, 0, 5)).share_aged({0, 0, kSize.width, kSize.height}, 0), 0.9);
}

TEST_P(Tracking, AReplacedFrameLeavesNoMark) {
    start(square_at(40));
    next(square_at(45));
    const Field expected = next(square_at(50));

    start(square_at(0));
    clip->tracks = {};
    next(square_at(40));
    const Tracks first = clip->tracks;
    next(square_at(100));
    clip->tracks = first;
    next(square_at(45));
    const Field field = next(square_at(50));
    EXPECT_TRUE(same_pixels(field.motion, expected.motion));
    EXPECT_TRUE(same_pixels(field.age, expected.age));
}

TEST_P(Tracking, ANewSizeStartsAShot) {
    start(square_at(40));
    const Field field = next(texture_from({97, 61}, 0, 0));
    EXPECT_EQ(field.share_aged({0, 0, 97, 61}, 0), 1);
    EXPECT_EQ(field.share_near({0, 0, 97, 61}, 0, 0, 0), 1);
}

TEST_P(Tracking, FollowsTwoClipsIndependentlyAtReducedSize) {
    Tracker tracker(device);
    Tracks tracks;
    PyramidBuilder pyramid;
    const auto third_of = [&](const Image<Grey>& grey) {
        const auto as_colour = [&](int x, int y) { return Rgba{grey(x, y), grey(x, y), grey(x, y), 255}; };
        SourceView view{.colour = shared_on(device, make_image(kSize, as_colour))};
        return pyramid.level(device, view, 3).shades;
    };
    for (const int step : {0, 1}) {
        const SharedImage<Shade> first = third_of(texture_from(kSize, 9 * step, 0));
        const SharedImage<Shade> second = third_of(texture_from(kSize, 0, -6 * step, 1));
        const ImageView<const Shade> frames[] = {first, second};
        tracks = tracker.track(frames, 3, tracks, {});
        device.synchronize();
    }
    EXPECT_EQ(tracks.field(1).motion.size(), (Size{80, 54}));
    EXPECT_GT(Field(device, tracks.field(0)).share_near({4, 4, 68, 46}, 3, 0, 0.15), 0.97);
    EXPECT_GT(Field(device, tracks.field(1)).share_near({4, 6, 72, 44}, 0, -2, 0.15), 0.97);
}

TEST(Tracker, CudaEqualsTheCpu) {
    SKIP_WITHOUT_CUDA();
    Clip on_cpu(Device::cpu()), on_cuda(Device::cuda());
    for (const Size size : {Size{1, 1}, Size{97, 61}, Size{333, 187}, Size{700, 3}}) {
        for (int step = 0; step < 4; ++step) {
            const auto frame = make_image(size, [=](int x, int y) {
                return x < size.width / 2 ? grey_texture(x + step * y / 16, y + 3 * step)
                                          : grey_texture(x, y, step / 2);
            });
            const Field expected = on_cpu.next(frame);
            const Field field = on_cuda.next(frame);
            EXPECT_TRUE(same_pixels(field.motion, expected.motion));
            EXPECT_TRUE(same_pixels(field.age, expected.age));
        }
    }
}

using MotionColours = OnEachDevice;
ON_EACH_DEVICE(MotionColours);

TEST_P(MotionColours, HueIsDirectionAndSaturationIsSpeed) {
    constexpr std::int16_t kFull = 4 * kMotionSteps;
    const Motion vectors[] = {{0, 0}, {-kFull, 0}, {9 * kFull, 0}, {-kFull / 4, 0}, {0, -kFull}, {0, 0}};
    const Rgba expected[] = {{255, 255, 255, 255}, {255, 0, 0, 255},   {0, 255, 255, 255},
                             {255, 128, 128, 255}, {128, 255, 0, 255}, {190, 190, 190, 255}};
    const auto motion = to_device(device, make_image({6, 1}, [&](int x, int) { return vectors[x]; }).view());
    const auto age = to_device(device, make_image({6, 1}, [](int x, int) { return Age(x < 5); }).view());

    Image<Rgba> picture(device, {12, 2});
    colour_motion(device, {motion, age, 2}, 8, picture);
    EXPECT_TRUE(
        same_pixels(to_host(device, picture.view()), make_image({12, 2}, [&](int x, int) { return expected[x / 2]; })));

    colour_motion(device, {}, 8, picture);
    EXPECT_EQ(to_host(device, picture.view())(3, 1), expected[0]);
}

}  // namespace
}  // namespace midview
