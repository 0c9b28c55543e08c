#include "stereo/local/local_matcher.hpp"

#include <cmath>
#include <vector>

#include "core/error.hpp"
#include "core/parameters.hpp"
#include "stereo/local/gl_matcher.hpp"
#include "stereo/local/search.hpp"
#include "tests/stereo/match_scene.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

constexpr WindowShape kBox = WindowShape::box;
constexpr WindowShape kWeighted = WindowShape::weighted;

/// The reference implementation, which sums every window in full, one axis after the other.
Image<Disparity> reference_match(const MatchScene& scene, Cost cost, const LocalSettings& settings, float position) {
    const Size size = scene.size();
    const auto sum_along = [&](const Image<int>& values, int step_x, int step_y, int radius) {
        return make_image(size, [&, view = values.view()](int x, int y) {
            int sum = 0;
            for (int i = -radius; i <= radius; ++i) {
                const int weight = settings.window_shape == kBox ? 1 : radius + 1 - std::abs(i);
                if (view.contains(x + i * step_x, y + i * step_y)) sum += weight * view(x + i * step_x, y + i * step_y);
            }
            return sum;
        });
    };
    std::vector<Image<int>> sums;
    for (int d = scene.range().min; d <= scene.range().max; ++d) {
        const int shift = int(std::floor(position * d + 0.5f));
        const auto costs = make_image(
            size, [&](int x, int y) { return scene.cost(cost, settings.truncation, x + shift, x + shift - d, y); });
        sums.push_back(sum_along(sum_along(costs, 1, 0, settings.window.width / 2), 0, 1, settings.window.height / 2));
    }
    return make_image(size, [&](int x, int y) {
        int best = 0;
        for (int i = 0; i < int(sums.size()); ++i) best = sums[i](x, y) < sums[best](x, y) ? i : best;
        const bool refine = settings.subpixel && best > 0 && best + 1 < int(sums.size());
        return Disparity(
            (scene.range().min + best) * kSubpixels +
            (refine ? local::subpixel_offset_of_sums(sums[best - 1](x, y), sums[best](x, y), sums[best + 1](x, y))
                    : 0));
    });
}

Image<Disparity> match(const Device& device, const MatchScene& scene, Cost cost, const LocalSettings& settings,
                       float position = 0) {
    LocalMatcher matcher(device);
    return scene.run(device, cost, [&](const MatchTask& task, ImageView<Disparity> map) {
        matcher.match_view(task, settings, position, map);
    });
}

class LocalMatcherTest : public OnEachDevice {
protected:
    void expect_reference(const MatchScene& scene, Cost cost, const LocalSettings& settings, float position = 0) {
        EXPECT_TRUE(same_pixels(match(device, scene, cost, settings, position),
                                reference_match(scene, cost, settings, position)))
            << "cost " << int(cost) << ", window " << settings.window.width << "x" << settings.window.height
            << ", shape " << int(settings.window_shape) << ", position " << position << ", range " << scene.range().min
            << ":" << scene.range().max;
    }
};

TEST_P(LocalMatcherTest, EqualsTheReferenceAtAwkwardSizes) {
    for (const Size size : {Size{1, 1}, {2, 150}, {401, 2}, {97, 61}, {333, 187}}) {
        const MatchScene scene(size, {-2, 4});
        for (const Cost cost : kEveryCost) {
            expect_reference(scene, cost, {{9, 5}, kBox});
            expect_reference(scene, cost, {{5, 7}, kWeighted}, 0.5f);
        }
    }
}

TEST_P(LocalMatcherTest, EqualsTheReferenceForEveryWindow) {
    const MatchScene scene({97, 37}, {0, 5});
    for (int width = 3; width <= kMaxWindowSide; width += 2) {
        const Size window{width, kMaxWindowSide + 3 - width};
        expect_reference(scene, Cost::grey, {window, kBox});
        expect_reference(scene, Cost::census, {window, kBox});
        expect_reference(scene, Cost::colour, {window, kBox, 30, false});
        expect_reference(scene, kEveryCost[width % 3], {window, kWeighted});
    }
}

TEST_P(LocalMatcherTest, EqualsTheReferenceForWideWindowsOverAWideRange) {
    const MatchScene scene({131, 12}, {-35, 40});
    for (const int width : {3, 13, 33}) {
        for (const Cost cost : {Cost::grey, Cost::census}) expect_reference(scene, cost, {{width, 3}, kBox});
    }
}

TEST_P(LocalMatcherTest, TheLargestUntruncatedSumsDoNotOverflow) {
    const MatchScene scene({75, 40}, {-20, 20});
    for (const Cost cost : kEveryCost) {
        for (const WindowShape shape : {kBox, kWeighted})
            expect_reference(scene, cost, {{33, 33}, shape, kNoTruncation});
    }
    expect_reference(scene, Cost::grey, {{11, 11}, kBox, kNoTruncation});
}

TEST_P(LocalMatcherTest, EqualsTheReferenceInAnyView) {
    const MatchScene scene({150, 9}, {-30, 99});
    for (const float position : {0.0f, 0.25f, 0.625f, 1.0f}) {
        for (const Cost cost : kEveryCost) expect_reference(scene, cost, {{7, 3}, kBox}, position);
    }
}

TEST_P(LocalMatcherTest, EqualsTheReferenceForAnyRange) {
    for (const DisparityRange range :
         {DisparityRange{7, 7}, {0, 64}, {-100, 156}, {-900, 123}, {2000, kMaxDisparity}}) {
        const MatchScene scene({300, 3}, range);
        expect_reference(scene, Cost::grey, {{3, 3}, kBox});
        expect_reference(scene, Cost::census, {{5, 3}, kBox, 20, false});
        expect_reference(scene, Cost::colour, {{3, 3}, kWeighted}, 0.5f);
    }
}

TEST_P(LocalMatcherTest, FindsTheTrueDisparity) {
    const MatchScene scene({96, 30}, {0, 20});
    for (const Cost cost : kEveryCost) {
        const Image<Disparity> map = match(device, scene, cost, {});
        for (int x = 20; x < 85; ++x) EXPECT_EQ(whole_pixels(map(x, 15)), scene.true_disparity(x, 15)) << x;
    }
}

ON_EACH_DEVICE(LocalMatcherTest);

TEST(LocalMatcherOnCpu, EveryInstructionSetEqualsTheReference) {
    const MatchScene scene({53, 11}, {-3, 9});
    for (const Cost cost : kEveryCost) {
        for (const WindowShape shape : {kBox, kWeighted}) {
            const LocalSettings settings{{7, 5}, shape};
            const Image<Disparity> expected = reference_match(scene, cost, settings, 0);
            on_each_instruction_set(
                [&] { EXPECT_TRUE(same_pixels(match(Device::cpu(), scene, cost, settings), expected)); });
        }
    }
}

TEST(LocalMatcherAtFullHd, CudaEqualsTheCpu) {
    SKIP_WITHOUT_CUDA();
    const MatchScene scene({1920, 1080}, {0, 127});
    const auto expect_equal = [&](Cost cost, const LocalSettings& settings, float position) {
        EXPECT_TRUE(same_pixels(match(Device::cuda(), scene, cost, settings, position),
                                match(Device::cpu(), scene, cost, settings, position)));
    };
    expect_equal(Cost::grey, {{9, 9}, kBox, 20, false}, 0);
    expect_equal(Cost::census, {}, 0);
    expect_equal(Cost::colour, {{17, 17}, kWeighted}, 0.37f);
}

TEST(LocalSettings, RefusesAnEvenOrOversizedWindow) {
    LocalSettings settings;
    Parameters parameters;
    settings.declare(parameters, {"any cost", [] { return true; }});
    parameters.find("local-window")->assign("33x3");
    EXPECT_EQ(settings.window, (Size{33, 3}));
    EXPECT_THROW(parameters.find("local-window")->assign("8"), UsageError);
    EXPECT_THROW(parameters.find("local-window")->assign("9x35"), UsageError);
}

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
