#include "app/head/head_tracker.hpp"

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include <random>

#include "app/head/face_follower.hpp"
#include "media/formats/still.hpp"
#include "tests/app/head/stand_ins.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

constexpr double kRefresh = 1.0 / 120;

TEST(OpentrackPackets, AreReadOrIgnored) {
    EXPECT_EQ(parse_opentrack_packet(opentrack_packet(2, 3, -4)), (Camera{-2, -3, 4}));
    for (const double bad : {double(NAN), double(INFINITY), 1e300})
        EXPECT_FALSE(parse_opentrack_packet(opentrack_packet(0, bad, 0)));
    EXPECT_FALSE(parse_opentrack_packet(std::string(47, 0)));
    EXPECT_FALSE(parse_opentrack_packet(std::string(49, 0)));
}

TEST(HeadTracker, NamesWhatItCannotOpen) {
    using testing::HasSubstr;
    EXPECT_THAT(failure_of([] { HeadTracker("opentrak"); }), HasSubstr("expected off, mouse, opentrack"));
    EXPECT_THAT(failure_of([] { HeadTracker("opentrack:99999"); }), HasSubstr("for the port"));
    const std::string endpoint = fmt::format("opentrack:127.0.0.1:{}", PoseSender().port());
    const HeadTracker first(endpoint);
    EXPECT_THAT(failure_of([&] { HeadTracker{endpoint}; }), HasSubstr("in use"));
}

TEST(HeadFilter, HoldsAStillHeadAndHardlyTrailsAMovingOne) {
    HeadFilter filter({0.2f, 0.2f, 0.2f});
    std::mt19937 random(1);
    std::uniform_real_distribution<float> noise(-0.1f, 0.1f);
    double now = 0;
    const auto follow = [&](float x) {
        filter.add({x + noise(random)}, now += kRefresh);
        return filter.advance(now).x;
    };
    for (int step = 0; step < 240; ++step) follow(3);
    const float resting = follow(3);
    EXPECT_NEAR(resting, 3, 0.2);
    for (int step = 0; step < 240; ++step) ASSERT_EQ(follow(3), resting);

    constexpr float kSpeed = 20;
    for (int step = 1; step < 60; ++step) follow(3 + kSpeed * float(step * kRefresh));
    const float lag_seconds = (13 - follow(13)) / kSpeed;
    EXPECT_LT(lag_seconds, 0.055);
}

TEST(HeadFilter, RecentresAndEasesBackWhenTheHeadIsLost) {
    HeadFilter filter({});
    double now = 0;
    const auto hold = [&](std::optional<Camera> place, double seconds) {
        Camera last = filter.advance(now);
        for (const double end = now + seconds; now < end;) {
            if (place) filter.add(*place, now);
            const Camera next = filter.advance(now += kRefresh);
            EXPECT_TRUE(place || std::abs(next.x - last.x) < 0.2f) << "it jumped at " << now;
            last = next;
        }
        return last;
    };
    hold(Camera{5, 1, -60}, 1);
    filter.recentre();
    EXPECT_EQ(hold(Camera{5, 1, -60}, 2), Camera{});
    EXPECT_EQ(hold(Camera{9, 1, -50}, 2), (Camera{4, 0, 10}));
    EXPECT_EQ(hold(std::nullopt, 0.5).x, 4);
    EXPECT_EQ(hold(std::nullopt, 4), Camera{});
    hold(Camera{9, 1, -50}, 2);
    filter.recentre();
    EXPECT_EQ(hold(Camera{9, 1, -50}, 2), Camera{});
}

TEST(FaceFollower, MovesInStepWithAFaceAndNotWithNoise) {
    SKIP_WITHOUT_FACE();
    FaceFilm film;
    FaceFollower follower;
    HeadFilter filter({0.15f, 0.15f, 1});
    double now = 0;
    const auto follow = [&](Point shift, float zoom, int frames) {
        Camera head;
        for (int frame = 0; frame < frames; ++frame) {
            filter.add(follower.follow(film.frame(shift, zoom)).value(), now += 1.0 / 30);
            head = filter.advance(now);
        }
        return head;
    };
    filter.add(follower.follow(film.frame({}, 1)).value(), now);
    filter.recentre();
    for (int frame = 0; frame < 40; ++frame) ASSERT_EQ(follow({}, 1, 1), Camera{});

    // The face is about 100 pixels wide, and so a pixel is about 0.15 cm. The camera's left is the user's right.
    std::vector<float> rightwards;
    for (const float shift : {-20.0f, -40.0f, -60.0f}) rightwards.push_back(follow({shift, 0}, 1, 12).x);
    EXPECT_NEAR(rightwards[2], 9, 1.5);
    EXPECT_NEAR(rightwards[2] - rightwards[1], rightwards[1] - rightwards[0], 0.2);
    const Camera lowered = follow({-60, 20}, 1, 12);
    EXPECT_NEAR(lowered.y, rightwards[2] / 3, 0.3);
    EXPECT_EQ(lowered.z, 0);
    // From about 96 cm, a face that grows by a tenth has come 8.7 cm nearer.
    EXPECT_NEAR(follow({-60, 20}, 1.1f, 12).z, 8.7 - 1, 2);

    EXPECT_FALSE(follower.follow(smooth_picture(FaceFilm::kSize)));
    EXPECT_TRUE(follower.follow(film.frame({}, 1)));
}

}  // namespace
}  // namespace midview
