#include "stereo/gl/gl_matcher.hpp"

#include "stereo/local/local_matcher.hpp"
#include "tests/stereo/match_scene.hpp"

namespace midview {
namespace {

/// One matcher serves a whole test, so that it meets changes of size and cost.
class GlMatcherTest : public ::testing::Test {
protected:
    void expect_as_on_cpu(const MatchScene& scene, Cost cost, const LocalSettings& settings, float position = 0) {
        const auto match_with = [&](auto& matcher) {
            return scene.run(cpu_, cost, [&](const MatchTask& task, ImageView<Disparity> map) {
                matcher.match_view(task, settings, position, map);
            });
        };
        EXPECT_TRUE(same_pixels(match_with(on_gl_), match_with(on_cpu_)))
            << "cost " << int(cost) << ", position " << position << ", range " << scene.range().min << ":"
            << scene.range().max;
    }

private:
    Device cpu_ = Device::cpu();
    GlMatcher on_gl_{cpu_};
    LocalMatcher on_cpu_{cpu_};
};

TEST_F(GlMatcherTest, EqualsTheCpuAtAwkwardSizes) {
    for (const Size size : {Size{1, 1}, {97, 61}, {2, 75}, {333, 187}}) {
        const MatchScene scene(size, {-2, 7});
        for (const Cost cost : kEveryCost) expect_as_on_cpu(scene, cost, {{9, 5}});
    }
}

TEST_F(GlMatcherTest, EqualsTheCpuInAnyViewWithTheLargestSums) {
    const MatchScene scene({61, 45}, {-9, 22});
    for (const float position : {0.3f, 1.0f}) {
        for (const Cost cost : kEveryCost)
            expect_as_on_cpu(scene, cost, {{33, 33}, WindowShape::weighted, kNoTruncation}, position);
    }
}

TEST_F(GlMatcherTest, EqualsTheCpuForAnyRange) {
    for (const DisparityRange range : {DisparityRange{7, 7}, {0, 2}, {0, 3}, {0, 4}, {-900, 123}}) {
        const MatchScene scene({70, 5}, range);
        expect_as_on_cpu(scene, Cost::census, {{3, 3}});
        expect_as_on_cpu(scene, Cost::grey, {.subpixel = false}, 0.5f);
    }
}

TEST(GlMatcherMemory, IsWhatItNames) {
    const Device cpu = Device::cpu();
    const MatchScene scene({40, 30}, {0, 7});
    for (const Cost cost : kEveryCost) {
        GlMatcher matcher(cpu);
        const std::size_t before = MemoryClaim::total(Memory::gpu);
        scene.run(cpu, cost, [&](const MatchTask& task, ImageView<Disparity> map) { matcher.match(task, {}, map); });
        EXPECT_EQ(MemoryClaim::total(Memory::gpu) - before, GlMatcher::bytes_needed(cpu, scene.size(), 8, cost, {}));
    }
}

}  // namespace
}  // namespace midview
