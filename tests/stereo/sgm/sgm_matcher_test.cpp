#include "stereo/sgm/sgm_matcher.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "stereo/sgm/engines.hpp"
#include "tests/stereo/match_scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

struct Case {
    Size size;
    DisparityRange range;
    SgmSettings settings = {};
    Cost cost = Cost::census;
};

/// A test pair with bands at several depths within the range, and a flat patch in which only the paths decide.
struct Eyes {
    Eyes(Size size, DisparityRange range) {
        for (int eye : {0, 1}) {
            colour[eye] = make_image(size, [&](int x, int y) {
                const int disparity = range.min + (y / 9 * 7 + x / 70 * 3) % std::min(range.count(), size.width);
                return x % 90 > 75 ? Rgba{9, 9, 9, 255} : colour_texture(x + eye * disparity, y);
            });
            grey[eye] = make_image(size, [&](int x, int y) { return luma(colour[eye](x, y)); });
        }
    }
    Image<Rgba> colour[2];
    Image<Grey> grey[2];
};

struct Maps {
    Image<Disparity> left;
    Image<Disparity> right;
};

int reference_cost(const Case& test, const Eyes& eyes, int x, int y, int d) {
    if (x - d < 0 || x - d >= test.size.width) return kNeutralCensusCost;
    const auto grey = [&](int eye, int u, int v) -> int { return eyes.grey[eye].view().clamped(u, v); };
    if (test.cost == Cost::census) {
        return census_distance(census_code([&](int dx, int dy) { return grey(0, x + dx, y + dy); }),
                               census_code([&](int dx, int dy) { return grey(1, x - d + dx, y + dy); }));
    }
    const int radius = test.settings.sad_window / 2;
    int sum = 0;
    int samples = 0;
    for (int v = y - radius; v <= y + radius; ++v) {
        for (int u = x - radius; u <= x + radius; ++u) {
            sum += test.cost == Cost::grey
                       ? std::abs(grey(0, u, v) - grey(1, u - d, v))
                       : colour_distance(eyes.colour[0].view().clamped(u, v), eyes.colour[1].view().clamped(u - d, v));
            samples += test.cost == Cost::grey ? 1 : 3;
        }
    }
    return std::min(sum * ceil_div(2 << 16, samples) >> 16, kMaxVolumeCost);
}

/// Returns the sums by Hirschmüller's recurrence as published, ordered by row, pixel and label.
std::vector<int> reference_sums(const Case& test, const Eyes& eyes) {
    const auto [width, height] = test.size;
    const int count = test.range.count();
    const sgm::Config config{test.settings, test.range};
    std::vector<int> costs;
    for (int cell = 0; cell < width * height * count; ++cell) {
        costs.push_back(
            reference_cost(test, eyes, cell / count % width, cell / count / width, test.range.min + cell % count));
    }
    std::vector<int> sums(costs.size());
    for (int path = 0; path < config.paths; ++path) {
        const sgm::Step step = sgm::path_step(path);
        std::vector<int> along = costs;
        for (int pixel = 0; pixel < width * height; ++pixel) {
            const int x = step.x < 0 ? width - 1 - pixel % width : pixel % width;
            const int y = step.y < 0 ? height - 1 - pixel / width : pixel / width;
            if (!eyes.grey[0].view().contains(x - step.x, y - step.y)) continue;
            const int* was = &along[((y - step.y) * width + x - step.x) * count];
            const int least = *std::min_element(was, was + count);
            const int jump = config.jump_penalty(std::abs(eyes.grey[0](x, y) - eyes.grey[0](x - step.x, y - step.y)));
            for (int d = 0; d < count; ++d) {
                const int beside = std::min(was[std::max(d - 1, 0)], was[std::min(d + 1, count - 1)]);
                along[(y * width + x) * count + d] += std::min({was[d], beside + config.p1, least + jump}) - least;
            }
        }
        std::transform(sums.begin(), sums.end(), along.begin(), sums.begin(), std::plus());
    }
    return sums;
}

Maps reference_match(const Case& test, const Eyes& eyes) {
    const std::vector<int> sums = reference_sums(test, eyes);
    const int count = test.range.count();
    const auto sums_at = [&](int x, int y) { return &sums[(y * test.size.width + x) * count]; };
    const auto left = [&](int x, int y) {
        const int* sum = sums_at(x, y);
        const int best = int(std::min_element(sum, sum + count) - sum);
        for (int d = 0; d < count; ++d) {
            if (std::abs(d - best) > 1 && sum[d] * (100 - test.settings.uniqueness) < sum[best] * 100)
                return kUnknownDisparity;
        }
        const bool fits = test.settings.subpixel && best > 0 && best < count - 1;
        return Disparity((test.range.min + best) * kSubpixels +
                         (fits ? subpixel_offset(sum[best - 1], sum[best], sum[best + 1]) : 0));
    };
    const auto right = [&](int x, int y) {
        Disparity winner = kUnknownDisparity;
        int least = INT32_MAX;
        for (int d = std::max(test.range.min, -x); d <= test.range.max && x + d < test.size.width; ++d) {
            const int sum = sums_at(x + d, y)[d - test.range.min];
            if (sum < least) winner = Disparity(d * kSubpixels);
            least = std::min(least, sum);
        }
        return winner;
    };
    return {make_image(test.size, left), make_image(test.size, right)};
}

Maps match(const Device& device, SgmMatcher& matcher, const Case& test, const Eyes& eyes, bool with_right = true) {
    const Image<Grey> grey[] = {to_device(device, eyes.grey[0].view()), to_device(device, eyes.grey[1].view())};
    const Image<Rgba> colour[] = {to_device(device, eyes.colour[0].view()), to_device(device, eyes.colour[1].view())};
    Image<Disparity> left(device, test.size);
    Image<Disparity> right(device, with_right ? test.size : Size{});
    matcher.match({{grey[0], grey[1]}, {colour[0], colour[1]}, test.range, test.cost}, test.settings, left, right);
    return {to_host(device, left.view()), to_host(device, right.view())};
}

class Sgm : public OnEachDevice {
protected:
    /// One matcher runs all cases, as it does when a user moves the sliders.
    void expect_reference_results(const std::vector<Case>& cases) {
        SgmMatcher matcher(device);
        for (const Case& test : cases) {
            SCOPED_TRACE(fmt::format("{}:{}, {} paths", test.range.min, test.range.max, test.settings.paths));
            const Eyes eyes(test.size, test.range);
            const Maps expected = reference_match(test, eyes);
            const Maps actual = match(device, matcher, test, eyes);
            EXPECT_TRUE(same_pixels(actual.left, expected.left));
            EXPECT_TRUE(same_pixels(actual.right, expected.right));
            EXPECT_TRUE(same_pixels(match(device, matcher, test, eyes, false).left, expected.left));
        }
    }
};
ON_EACH_DEVICE(Sgm);

TEST_P(Sgm, EqualsTheReferenceAtAwkwardSizes) {
    for (int paths : {4, 8, 16}) {
        expect_reference_results({{{1, 1}, {0, 0}, {paths}},
                                  {{97, 61}, {-5, 17}, {paths}},
                                  {{7, 90}, {-3, 3}, {paths}},
                                  {{301, 2}, {0, 127}, {paths}},
                                  {{64, 16}, {2, 33}, {paths}}});
    }
}

TEST_P(Sgm, EqualsTheReferenceForAnyRange) {
    for (int paths : {2, 4, 8}) {
        expect_reference_results({{{203, 9}, {-140, -12}, {paths}},
                                  {{291, 5}, {-100, 155}, {paths}},
                                  {{45, 11}, {-60, 66}, {paths}},
                                  {{30, 9}, {50, 60}, {paths}},
                                  {{150, 3}, {-150, 150}, {paths}},
                                  {{40, 3}, {-512, 511}, {paths}}});
    }
}

/// The fused engine has kernels for eight widths of range. Each is tried when it is full and when it is just needed.
TEST_P(Sgm, EqualsTheReferenceAtEveryWidthOfRange) {
    int narrower = 0;
    for (int count : {64, 96, 128, 160, 192, 256, 512, 1024}) {
        expect_reference_results({{{count + 37, 10}, {-3, count - 4}, {.paths = 4}},
                                  {{75, 21}, {-narrower / 2, narrower - narrower / 2}, {.paths = 4, .uniqueness = 5}},
                                  {{75, 37}, {-narrower / 2, narrower - narrower / 2}, {.paths = 8}},
                                  {{41, 5}, {-count / 2, count / 2 - 2}, {.paths = 1}}});
        narrower = count;
    }
}

TEST_P(Sgm, EqualsTheReferenceInEveryMode) {
    const Size size{83, 19};
    const DisparityRange range{-7, 30};
    expect_reference_results({{size, range, {.paths = 1}},
                              {size, range, {.p1 = 0, .p2 = 0}},
                              {size, range, {.paths = 8, .p1 = 95, .p2 = 95, .edge_step = 0}},
                              {size, range, {.paths = 16, .p1 = 40, .p2 = sgm::kMaxP2, .edge_step = 0}},
                              {size, range, {.uniqueness = 30, .subpixel = false}},
                              {size, {-70, 70}, {.uniqueness = 30}},
                              {size, {3, 4}, {.paths = 2, .uniqueness = 50}},
                              {size, range, {.sad_window = 3, .uniqueness = 10}, Cost::grey},
                              {size, range, {.paths = 8, .sad_window = 7}, Cost::colour}});
}

TEST(SgmOnCuda, EqualsTheCpuOnLargePictures) {
    SKIP_WITHOUT_CUDA();
    const Device devices[] = {Device::cpu(), Device::cuda()};
    SgmMatcher on_cpu(devices[0]);
    SgmMatcher on_cuda(devices[1]);
    for (const Case& test :
         {Case{{333, 187}, {-20, 60}, {16}}, Case{{500, 2300}, {0, 150}, {1}}, Case{{300, 700}, {0, 90}, {8}},
          Case{{1920, 1080}, {0, 127}}, Case{{1918, 1079}, {-30, 200}, {8}},
          Case{{2100, 2050}, {-500, 523}}}) {  // The last has over 2^32 cells.
        const Eyes eyes(test.size, test.range);
        const Maps expected = match(devices[0], on_cpu, test, eyes);
        const Maps actual = match(devices[1], on_cuda, test, eyes);
        EXPECT_TRUE(same_pixels(actual.left, expected.left));
        EXPECT_TRUE(same_pixels(actual.right, expected.right));
    }
}

/// At this size the winner-take-all pass splits rows between warps, and each launch alone would fill a card. With
/// several launches at once, some of their blocks must start late.
TEST(SgmOnCuda, EqualsTheCpuWhileOtherStreamsCompeteForTheCard) {
    SKIP_WITHOUT_CUDA();
    const Case test{{1280, 1440}, {0, 63}};
    const Eyes eyes(test.size, test.range);
    SgmMatcher on_cpu(Device::cpu());
    const Maps expected = match(Device::cpu(), on_cpu, test, eyes, false);

    struct Stream {
        Device device = Device::cuda();
        SgmMatcher matcher{device};
        Image<Disparity> map;
    };
    Stream streams[3];
    for (Stream& stream : streams) stream.map.resize(stream.device, test.size);
    const Device& first = streams[0].device;
    const Image<Grey> grey[] = {to_device(first, eyes.grey[0].view()), to_device(first, eyes.grey[1].view())};
    first.synchronize();
    for (int frame = 0; frame < 20; ++frame) {
        for (Stream& stream : streams) {
            fill_bytes(stream.device, stream.map, 0x55);
            stream.matcher.match({{grey[0], grey[1]}, {}, test.range, test.cost}, test.settings, stream.map);
        }
    }
    for (Stream& stream : streams) EXPECT_TRUE(same_pixels(to_host(stream.device, stream.map.view()), expected.left));
}

/// The CPU engine splits the picture into a band for each thread, and has code of its own for each instruction set.
TEST(SgmOnCpu, EqualsTheReferenceWithAnyThreadsAndInstructionSet) {
    const Case test{{150, 41}, {-9, 60}};
    const Eyes eyes(test.size, test.range);
    const Maps expected = reference_match(test, eyes);
    on_each_instruction_set([&] {
        for (const int threads : {1, 3, 16}) {
            SCOPED_TRACE(threads);
            SgmMatcher matcher(Device::cpu());
            const Maps actual =
                tbb::task_arena(threads).execute([&] { return match(Device::cpu(), matcher, test, eyes); });
            EXPECT_TRUE(same_pixels(actual.left, expected.left));
            EXPECT_TRUE(same_pixels(actual.right, expected.right));
        }
    });
}

TEST(SgmSettings, RefuseP1AboveP2) {
    EXPECT_THROW((SgmSettings{.p1 = 81, .p2 = 80}.check()), UsageError);
}

}  // namespace
}  // namespace midview
