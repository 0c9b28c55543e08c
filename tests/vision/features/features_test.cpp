#include "vision/features/features.hpp"

#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"
#include "vision/features/matching.hpp"

namespace midview {
namespace {

constexpr Size kSize{197, 151};

Image<Grey> grey_of(const Image<Rgba>& picture) {
    return make_image(picture.size(), [&](int x, int y) { return luma(picture(x, y)); });
}

std::vector<Point> corners_of(const Device& device, const Image<Grey>& picture, const CornerSettings& settings = {}) {
    const Image<Grey> grey = to_device(device, picture.view());
    FeatureFinder finder;
    return to_host(device, finder.find(device, grey, settings).corners);
}

std::vector<Match> matches_of(const Device& device, const Image<Rgba>& a, const Image<Rgba>& b, bool refined,
                              const MatchSettings& settings = {}) {
    const Image<Grey> greys[] = {to_device(device, grey_of(a).view()), to_device(device, grey_of(b).view())};
    FeatureFinder finder;
    const Features first = finder.find(device, greys[0], {.radius = 4});
    const Features second = finder.find(device, greys[1], {.radius = 4});
    FeatureMatcher matcher;
    const SharedList<Match> matches = matcher.match(device, first, second, settings);
    if (refined) refine_matches(device, first, second.grey, matches);
    return to_host(device, matches);
}

float apart(Point a, Point b) {
    return std::hypot(a.x - b.x, a.y - b.y);
}

using FindFeatures = OnEachDevice;
ON_EACH_DEVICE(FindFeatures);

TEST_P(FindFeatures, AFaintSquareKeepsItsCornersBesideStrongClutter) {
    const auto picture = make_image(kSize, [](int x, int y) {
        if (x > 120) return Grey((x / 3 + y / 3) % 2 * 255);
        return Grey(x >= 30 && x < 70 && y >= 40 && y < 90 ? 110 : 100);
    });
    std::vector<Point> corners = corners_of(device, picture);
    std::erase_if(corners, [](Point p) { return p.x > 110 && (p.x < 135 || p.x > 185 || p.y < 12 || p.y > 138); });
    const std::vector<Point> square{{29.5, 39.5}, {69.5, 39.5}, {29.5, 89.5}, {69.5, 89.5}};
    ASSERT_EQ(corners.size(), square.size());
    for (std::size_t i = 0; i < square.size(); ++i) EXPECT_LT(apart(corners[i], square[i]), 2.5);
}

TEST_P(FindFeatures, CornersKeepTheirDistance) {
    const auto corners = corners_of(device, grey_of(bands(kSize, {0}).left), {.radius = 5});
    EXPECT_GT(corners.size(), 80u);
    for (const Point& a : corners) {
        for (const Point& b : corners) EXPECT_TRUE(&a == &b || apart(a, b) >= 5);
    }
}

TEST_P(FindFeatures, PlainAndTinyPicturesHaveNone) {
    EXPECT_TRUE(corners_of(device, make_image(kSize, [](int x, int) { return Grey(x); })).empty());
    for (Size size : {Size{1, 1}, Size{6, 40}, Size{40, 7}}) {
        EXPECT_TRUE(corners_of(device, grey_of(bands(size, {0}).left)).empty());
    }
}

TEST_P(FindFeatures, MatchesSurviveAnyTurnAndAChangeOfGain) {
    const Image<Rgba> first = bands(kSize, {0}).left;
    for (float degrees : {0.0f, 37.0f, 180.0f}) {
        const auto matches =
            matches_of(device, first, tinted(tilted(first, 0, degrees), {0.6f, 0.6f, 0.6f}, 20), false);
        const float turn = degrees * std::numbers::pi_v<float> / 180;
        const auto right = std::count_if(matches.begin(), matches.end(), [&](const Match& match) {
            const Point p{match.first.x - 98, match.first.y - 75};
            return apart(match.second, {98 + p.x * std::cos(turn) + p.y * std::sin(turn),
                                        75 - p.x * std::sin(turn) + p.y * std::cos(turn)}) < 2;
        });
        EXPECT_GT(right, 50) << degrees;
        EXPECT_GT(right, 0.9 * matches.size()) << degrees;
    }
}

TEST_P(FindFeatures, UnrelatedOrRepeatingPicturesHardlyMatch) {
    EXPECT_LT(matches_of(device, bands(kSize, {0}, 1).left, bands(kSize, {0}, 2).left, false).size(), 8u);
    const Image<Rgba> one = bands(kSize, {0}).left;
    const Image<Rgba> twice =
        make_image({2 * kSize.width, kSize.height}, [&](int x, int y) { return one(x % kSize.width, y); });
    for (const Match& match : matches_of(device, one, twice, false)) EXPECT_GT(std::abs(match.first.x - 98), 80);
    EXPECT_GT(matches_of(device, one, twice, false, {.reach = {50, 50}}).size(), 100u);
}

TEST_P(FindFeatures, RefinedMatchesAreGoodToATenthOfAPixel) {
    const Image<Rgba> first = bands(kSize, {0}).left;
    const Image<Rgba> second = remapped(first, [](Point p) { return Point{p.x + 7.3f, p.y - 2.6f}; });
    std::vector<float> errors;
    for (const Match& match : matches_of(device, first, tinted(second, {0.8f, 0.8f, 0.8f}), true)) {
        errors.push_back(apart(match.second, {match.first.x - 7.3f, match.first.y + 2.6f}));
    }
    ASSERT_GT(errors.size(), 80u);
    std::sort(errors.begin(), errors.end());
    EXPECT_LT(errors[errors.size() / 2], 0.1);
}

TEST_P(FindFeatures, ResultsSurviveLaterCalls) {
    const Image<Grey> a = to_device(device, grey_of(bands(kSize, {0}, 1).left).view());
    const Image<Grey> b = to_device(device, grey_of(bands(kSize, {0}, 2).left).view());
    FeatureFinder finder;
    FeatureMatcher matcher;
    const Features first = finder.find(device, a, {});
    const SharedList<Match> matches = matcher.match(device, first, first, {});
    const std::vector<Match> expected = to_host(device, matches);
    ASSERT_GT(expected.size(), 50u);

    const Features second = finder.find(device, b, {});
    EXPECT_NE(to_host(device, matcher.match(device, second, second, {})), expected);
    EXPECT_EQ(to_host(device, matches), expected);
    EXPECT_EQ(to_host(device, matcher.match(device, first, first, {})), expected);
}

TEST(FindFeaturesOnCuda, GivesTheBitsOfTheCpu) {
    SKIP_WITHOUT_CUDA();
    const Image<Rgba> first = bands({401, 233}, {0}).left;
    const Image<Rgba> second = tilted(first, 3.3f, 2);
    const auto expected = matches_of(Device::cpu(), first, second, true);
    EXPECT_GT(expected.size(), 300u);
    EXPECT_EQ(matches_of(Device::cuda(), first, second, true), expected);
}

}  // namespace
}  // namespace midview
