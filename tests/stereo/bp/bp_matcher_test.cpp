#include "stereo/bp/bp_matcher.hpp"

#include <array>
#include <vector>

#include "stereo/bp/problem.hpp"
#include "stereo/subpixel.hpp"
#include "tests/stereo/match_scene.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

using Costs = std::vector<int>;

void normalise(Costs& costs, int limit) {
    const int lowest = *std::min_element(costs.begin(), costs.end());
    for (int& cost : costs) cost = std::min(cost - lowest, limit);
}

/// One level of the reference implementation, which stores every message and runs one iteration after another.
struct ReferenceLevel {
    struct Node {
        Costs data;
        std::array<Costs, bp::kDirections> sent;
    };

    ReferenceLevel(Size of, int labels) : size(of) {
        const Costs zeros(labels);
        nodes.assign(size.area(), {zeros, {zeros, zeros, zeros, zeros}});
    }

    Node& at(int x, int y) { return nodes[y * size.width + x]; }

    template <class Visit>
    void for_each(Visit visit) {
        for (int i = 0; i < int(nodes.size()); ++i) visit(nodes[i], i % size.width, i / size.width);
    }

    Costs gather(int x, int y, int except) {
        Costs sum = at(x, y).data;
        for (int direction = 0; direction < bp::kDirections; ++direction) {
            const int from_x = x + bp::step_x(direction);
            const int from_y = y + bp::step_y(direction);
            if (direction == except || from_x < 0 || from_y < 0 || from_x >= size.width || from_y >= size.height)
                continue;
            const Costs& message = at(from_x, from_y).sent[bp::opposite(direction)];
            for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += message[i];
        }
        return sum;
    }

    void iterate(int iteration, const BpSettings& settings) {
        for_each([&](Node& node, int x, int y) {
            for (int direction = 0; direction < bp::kDirections && (x + y + iteration) % 2 == 0; ++direction) {
                Costs& message = node.sent[direction] = gather(x, y, direction);
                const int last = int(message.size()) - 1;
                for (int i = 1; i <= last; ++i) message[i] = std::min(message[i], message[i - 1] + settings.smoothness);
                for (int i = last; i > 0; --i)
                    message[i - 1] = std::min(message[i - 1], message[i] + settings.smoothness);
                normalise(message, settings.smoothness_limit);
            }
        });
    }

    Size size;
    std::vector<Node> nodes;
};

Image<Disparity> reference_match(const MatchScene& scene, Cost cost, const BpSettings& settings) {
    const DisparityRange range = scene.range();
    std::vector<ReferenceLevel> levels;
    for (int i = 0; i < settings.levels; ++i) levels.emplace_back(bp::level_size(scene.size(), i), range.count());
    levels[0].for_each([&](auto& node, int x, int y) {
        for (int i = 0; i < range.count(); ++i)
            node.data[i] = scene.cost(cost, settings.truncation, x, x - range.min - i, y);
    });
    for (int level = 1; level < settings.levels; ++level) {
        levels[level - 1].for_each([&](auto& child, int x, int y) {
            for (int i = 0; i < range.count(); ++i) levels[level].at(x / 2, y / 2).data[i] += child.data[i];
        });
        for (auto& node : levels[level].nodes) normalise(node.data, bp::kMaxCost);
    }
    for (int level = settings.levels - 1; level >= 0; --level) {
        if (level + 1 < settings.levels) {
            levels[level].for_each(
                [&](auto& node, int x, int y) { node.sent = levels[level + 1].at(x / 2, y / 2).sent; });
        }
        for (int iteration = 0; iteration < settings.iterations; ++iteration)
            levels[level].iterate(iteration, settings);
    }
    return make_image(scene.size(), [&](int x, int y) {
        const Costs beliefs = levels[0].gather(x, y, bp::kDirections);
        const int best = int(std::min_element(beliefs.begin(), beliefs.end()) - beliefs.begin());
        const bool refine = settings.subpixel && best > 0 && best + 1 < range.count();
        return Disparity((range.min + best) * kSubpixels +
                         (refine ? subpixel_offset(beliefs[best - 1], beliefs[best], beliefs[best + 1]) : 0));
    });
}

Image<Disparity> match(const Device& device, const MatchScene& scene, Cost cost, const BpSettings& settings) {
    BpMatcher matcher(device);
    return scene.run(device, cost,
                     [&](const MatchTask& task, ImageView<Disparity> map) { matcher.match(task, settings, map); });
}

class BpMatcherTest : public OnEachDevice {
protected:
    void expect_reference(const MatchScene& scene, Cost cost, const BpSettings& settings) {
        EXPECT_TRUE(same_pixels(match(device, scene, cost, settings), reference_match(scene, cost, settings)))
            << "cost " << int(cost) << ", " << settings.levels << " levels of " << settings.iterations
            << ", smoothness " << settings.smoothness << " to " << settings.smoothness_limit << ", range "
            << scene.range().min << ":" << scene.range().max;
    }

    /// Matches the scene, and returns the energy that belief propagation minimises.
    long energy(const MatchScene& scene, int levels, int iterations) {
        const BpSettings settings{.levels = levels, .iterations = iterations, .subpixel = false};
        const Image<Disparity> map = match(device, scene, Cost::grey, settings);
        long sum = 0;
        for (int y = 0; y < map.height(); ++y) {
            for (int x = 0; x < map.width(); ++x) {
                sum += scene.cost(Cost::grey, settings.truncation, x, x - whole_pixels(map(x, y)), y);
                for (const Disparity next : {map.view().clamped(x + 1, y), map.view().clamped(x, y + 1)}) {
                    sum += std::min(whole_pixels(std::abs(next - map(x, y))) * settings.smoothness,
                                    settings.smoothness_limit);
                }
            }
        }
        return sum;
    }
};

TEST_P(BpMatcherTest, EqualsTheReferenceAtAwkwardSizes) {
    for (const Size size : {Size{1, 1}, {2, 75}, {301, 2}, {97, 61}}) {
        const MatchScene scene(size, {-2, 8});
        for (const Cost cost : kEveryCost) expect_reference(scene, cost, {});
    }
    expect_reference(MatchScene({333, 187}, {0, 3}), Cost::census, {.levels = 6, .iterations = 3});
}

TEST_P(BpMatcherTest, EqualsTheReferenceForAnyLevelsAndIterations) {
    const MatchScene scene({37, 21}, {0, 19});
    for (int levels = 1; levels <= kMaxBpLevels; ++levels) {
        expect_reference(scene, Cost::grey, {.levels = levels, .iterations = 8 - levels, .subpixel = levels % 2 == 0});
    }
    for (const int iterations : {13, 60, 61}) {
        expect_reference(MatchScene({19, 9}, {0, 99}), Cost::census, {.levels = 2, .iterations = iterations});
    }
}

TEST_P(BpMatcherTest, EqualsTheReferenceForAnySmoothness) {
    const MatchScene scene({61, 7}, {-40, 129});
    for (const auto& [slope, limit] : {std::pair{1, 1}, {255, 255}, {14, 24}, {10, 90}, {10, 91}, {3, 60}, {1, 255}}) {
        expect_reference(scene, Cost::colour,
                         {.levels = 3, .smoothness = slope, .smoothness_limit = limit, .truncation = 85});
    }
}

TEST_P(BpMatcherTest, EqualsTheReferenceForAnyRange) {
    for (const DisparityRange range :
         {DisparityRange{7, 7}, {0, 47}, {-9, 119}, {-300, 211}, {-500, 12}, {-900, 123}, {2000, kMaxDisparity}}) {
        const MatchScene scene({45, 5}, range);
        expect_reference(scene, Cost::census, {.levels = 3, .iterations = 3});
        expect_reference(scene, kEveryCost[range.count() % 2], {.levels = 2, .iterations = 6, .smoothness = 2});
    }
}

TEST_P(BpMatcherTest, TheEnergyFalls) {
    const MatchScene scene({160, 120}, {0, 31});
    EXPECT_LT(energy(scene, 1, 8), energy(scene, 1, 2));
    EXPECT_LT(energy(scene, 1, 32), energy(scene, 1, 8));
}

TEST_P(BpMatcherTest, FiveLevelsEndLowerThanOneInAsManyIterations) {
    const MatchScene scene({160, 120}, {0, 31});
    EXPECT_LT(energy(scene, 5, 5), energy(scene, 1, 25));
}

TEST_P(BpMatcherTest, FindsTheTrueDisparity) {
    const MatchScene scene({96, 30}, {0, 20});
    for (const Cost cost : kEveryCost) {
        const Image<Disparity> map = match(device, scene, cost, {});
        for (int x = 20; x < 85; ++x) EXPECT_EQ(whole_pixels(map(x, 15)), scene.true_disparity(x, 15)) << x;
    }
}

TEST_P(BpMatcherTest, TakesTheMemoryThatItNames) {
    const MatchScene scene({133, 87}, {1, 100});
    for (const BpSettings settings : {BpSettings{}, {.levels = 1}, {.iterations = 50}}) {
        scene.run(device, Cost::census, [&](const MatchTask& task, ImageView<Disparity> map) {
            const std::size_t before = MemoryClaim::total(device.memory());
            BpMatcher matcher(device);
            matcher.match(task, settings, map);
            device.synchronize();
            EXPECT_EQ(MemoryClaim::total(device.memory()) - before,
                      BpMatcher::bytes_needed(device, scene.size(), 100, Cost::census, settings));
        });
    }
}

ON_EACH_DEVICE(BpMatcherTest);

TEST(BpMatcherOnCpu, EveryInstructionSetEqualsTheReference) {
    const MatchScene scene({53, 11}, {-3, 36});
    const Image<Disparity> expected = reference_match(scene, Cost::census, {});
    on_each_instruction_set([&] { EXPECT_TRUE(same_pixels(match(Device::cpu(), scene, Cost::census, {}), expected)); });
}

TEST(BpMatcherOnCuda, EqualsTheCpuAtFullHd) {
    SKIP_WITHOUT_CUDA();
    const MatchScene scene({1920, 1080}, {0, 127});
    EXPECT_TRUE(
        same_pixels(match(Device::cuda(), scene, Cost::census, {}), match(Device::cpu(), scene, Cost::census, {})));
}

TEST(BpMatcherOnCuda, EqualsTheCpuPastFourGibibytes) {
    SKIP_WITHOUT_CUDA();
    const MatchScene scene({2048, 1100}, {-24, 999});
    const BpSettings settings{.levels = 2, .iterations = 2};
    const std::size_t bytes = BpMatcher::bytes_needed(Device::cuda(), scene.size(), 1024, Cost::grey, settings);
    ASSERT_GT(bytes, std::size_t(1) << 32);
    if (2 * bytes > std::min(Device::cuda().free_memory(), Device::cpu().free_memory()))
        GTEST_SKIP() << "too little memory";
    EXPECT_TRUE(same_pixels(match(Device::cuda(), scene, Cost::grey, settings),
                            match(Device::cpu(), scene, Cost::grey, settings)));
}

}  // namespace
}  // namespace midview
