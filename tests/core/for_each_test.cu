#include "core/deferred.hpp"
#include "core/for_each_pixel.hpp"
#include "core/for_each_team.hpp"
#include "core/portable.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

struct AddPosition {
    ImageView<int> image;
    MIDVIEW_HD void operator()(int x, int y) const { image(x, y) += 1000 * y + x; }
};

/// Selects whole tiles at the top, and scattered pixels below.
struct AddPositionToSome : AddPosition {
    MIDVIEW_HD static bool wants(int x, int y) { return y < 20 || (x + 3 * y) % 7 == 0; }
    MIDVIEW_HD bool select(int x, int y) const {
        ++image(x, y);
        return wants(x, y);
    }
};

struct AtomicReduce {
    int* sum_least_most;
    MIDVIEW_HD void operator()(int index) const {
        atomic_add(sum_least_most[0], index);
        atomic_min(sum_least_most[1], -index);
        atomic_max(sum_least_most[2], index);
    }
};

using ForEachPixel = OnEachDevice;
ON_EACH_DEVICE(ForEachPixel);

TEST_P(ForEachPixel, VisitsEveryPixelOnce) {
    for (Size size : {Size{1, 1}, Size{97, 61}, Size{700, 1}, Size{1, 300}, Size{0, 0}}) {
        Image<int> image(device, size);
        fill_bytes(device, image, 0);
        for_each_pixel(device, size, AddPosition{image});
        EXPECT_TRUE(
            same_pixels(to_host(device, image.view()), make_image(size, [](int x, int y) { return 1000 * y + x; })));
    }
}

TEST_P(ForEachPixel, AsksOfEveryPixelOnceAndVisitsTheSelectedOnce) {
    for (Size size : {Size{1, 1}, Size{97, 61}, Size{700, 1}, Size{1, 300}, Size{0, 0}}) {
        Image<int> image(device, size);
        fill_bytes(device, image, 0);
        for_each_selected_pixel(device, size, AddPositionToSome{{image}});
        const auto expected = [](int x, int y) { return 1 + (AddPositionToSome::wants(x, y) ? 1000 * y + x : 0); };
        EXPECT_TRUE(same_pixels(to_host(device, image.view()), make_image(size, expected)));
    }
}

TEST_P(ForEachPixel, AtomicsLoseNothing) {
    Image<int> totals(device, {3, 1});
    fill_bytes(device, totals, 0);
    for_each_index(device, 10'000, AtomicReduce{totals.data()});
    const Image<int> result = to_host(device, totals.view());
    EXPECT_EQ(result(0, 0), 9'999 * 10'000 / 2);
    EXPECT_EQ(result(1, 0), -9'999);
    EXPECT_EQ(result(2, 0), 9'999);
}

struct Totals {
    int sum, least, most, multiples_of_three;
};

/// Computes the Totals of the numbers from `index` to twice that, with one team for each index.
struct TeamReduce {
    Totals* totals;

    struct Shared {
        int by_remainder[3];
    };

    MIDVIEW_HD void operator()(Team team, int index, Shared& shared) const {
        for (int i = team.lane(); i < 3; i += Team::kSize) shared.by_remainder[i] = 0;
        team.sync();
        int sum = 0;
        unsigned least = ~0u;
        unsigned most = 0;
        for (int number = index + team.lane(); number <= 2 * index; number += Team::kSize) {
            sum += number;
            least = std::min(least, unsigned(number));
            most = std::max(most, unsigned(number));
            team.add(shared.by_remainder[number % 3], 1);
        }
        team.sync();
        const Totals all{team.sum(sum), int(team.min(least)), int(team.max(most)), shared.by_remainder[0]};
        if (team.leads()) totals[index] = all;
    }
};

using ForEachTeam = OnEachDevice;
ON_EACH_DEVICE(ForEachTeam);

TEST_P(ForEachTeam, LanesReduceEachItemTogether) {
    constexpr int kItems = 103;
    Readback<Totals> totals;
    for_each_team(device, kItems, TeamReduce{totals.prepare_cleared(device, kItems)});
    const std::vector<Totals> received = totals.send(device).wait();
    for (int index = 0; index < kItems; ++index) {
        const Totals all = received[index];
        EXPECT_EQ(all.sum, 3 * index * (index + 1) / 2);
        EXPECT_EQ(all.least, index);
        EXPECT_EQ(all.most, 2 * index);
        EXPECT_EQ(all.multiples_of_three, 2 * index / 3 - ceil_div(index, 3) + 1);
    }
}

}  // namespace
}  // namespace midview
