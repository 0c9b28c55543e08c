#include "core/for_each_team.hpp"

#include "core/readback.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

struct Totals {
    int sum, least, most, multiples_of_three;
};

/// Of the numbers from `index` to twice that.
struct GatherByTeam {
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

TEST_P(ForEachTeam, LanesShareOutEachItem) {
    constexpr int kItems = 103;
    Readback<Totals> totals;
    for_each_team(device, kItems, GatherByTeam{totals.prepare_cleared(device, kItems)});
    totals.send(device);
    for (int index = 0; index < kItems; ++index) {
        const Totals all = totals.receive()[index];
        EXPECT_EQ(all.sum, 3 * index * (index + 1) / 2);
        EXPECT_EQ(all.least, index);
        EXPECT_EQ(all.most, 2 * index);
        EXPECT_EQ(all.multiples_of_three, 2 * index / 3 - ceil_div(index, 3) + 1);
    }
}

}  // namespace
}  // namespace midview
