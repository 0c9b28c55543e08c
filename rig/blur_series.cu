#include <cmath>
#include <cstdlib>

#include "core/for_each_team.hpp"
#include "core/portable.hpp"
#include "rig/focus.hpp"

namespace midview {
namespace {

constexpr int kSide = FocusGauge::kSide;
/// Leaves three σ of the last step between the window and the patch's edge.
constexpr int kWindowRadius = 15;
constexpr int kLevelScale = 256;

/// A team a patch, which stays in shared memory through all the steps. Lanes share out its columns.
struct BlurPatch {
    StereoPair eyes;
    const Match* matches;
    int cell;
    BlurSeries* series;

    using Levels = std::uint16_t[kSide][kSide];

    struct Shared {
        Levels levels;
        Levels along_rows;
    };

    /// Calls `visit(x, y)` for each cell that is at least `margin` from the patch's edge, and waits for the team.
    template <class Visit>
    MIDVIEW_HD static void for_each_cell(Team team, int margin, Visit visit) {
        for (int y = margin; y < kSide - margin; ++y) {
            for (int x = margin + team.lane(); x < kSide - margin; x += Team::kSize) visit(x, y);
        }
        team.sync();
    }

    /// Under a tent, so that a fraction of a pixel of disparity changes little.
    template <class Value>
    MIDVIEW_HD static void add_windowed(Team team, std::int64_t& total, Value value) {
        const auto tent = [](int at) { return 2 * kWindowRadius - std::abs(2 * at + 1 - kSide); };
        std::int64_t sum = 0;
        for_each_cell(team, kSide / 2 - kWindowRadius, [&](int x, int y) { sum += value(x, y) * (tent(x) * tent(y)); });
        atomic_add(total, sum);
    }

    MIDVIEW_HD static std::int64_t squared(std::int64_t value) { return value * value; }

    MIDVIEW_HD void cut_out(Team team, ImageView<const Rgba> eye, Point centre, Levels& levels) const {
        const int left = int(ceilf(centre.x)) - kSide / 2 * cell;
        const int top = int(ceilf(centre.y)) - kSide / 2 * cell;
        for_each_cell(team, 0, [&](int x, int y) {
            int sum = 0;
            for (int dy = 0; dy < cell; ++dy) {
                for (int dx = 0; dx < cell; ++dx) sum += luma(eye.clamped(left + x * cell + dx, top + y * cell + dy));
            }
            levels[y][x] = std::uint16_t(kLevelScale * sum / (cell * cell));
        });
    }

    /// The two outermost rings of cells stay as they are.
    MIDVIEW_HD static void blur(Team team, Levels& levels, Levels& along_rows) {
        const auto mean = [](int before, int own, int after) {
            return std::uint16_t((before + 2 * own + after + 2) / 4);
        };
        for_each_cell(team, 1,
                      [&](int x, int y) { along_rows[y][x] = mean(levels[y][x - 1], levels[y][x], levels[y][x + 1]); });
        for_each_cell(team, 2, [&](int x, int y) {
            levels[y][x] = mean(along_rows[y - 1][x], along_rows[y][x], along_rows[y + 1][x]);
        });
    }

    MIDVIEW_HD void operator()(Team team, int index, Shared& shared) const {
        Levels& levels = shared.levels;
        const Match match = matches[index / 2];
        const bool left = index % 2 == 0;
        cut_out(team, left ? eyes.left : eyes.right, left ? match.first : match.second, levels);
        add_windowed(team, series[index].grain, [&](int x, int y) {
            const auto bend = [&](int row) { return levels[row][x - 1] - 2 * levels[row][x] + levels[row][x + 1]; };
            return squared(bend(y - 1) - 2 * bend(y) + bend(y + 1));
        });
        for (std::int64_t& slopes : series[index].slopes) {
            blur(team, levels, shared.along_rows);
            add_windowed(team, slopes, [&](int x, int y) {
                return squared(levels[y][x + 1] - levels[y][x - 1]) + squared(levels[y + 1][x] - levels[y - 1][x]);
            });
        }
    }
};

}  // namespace

std::span<const BlurSeries> FocusGauge::blur_patches(const Device& device, const StereoPair& eyes,
                                                     std::span<const Match> matches, int cell) {
    const int count = int(matches.size());
    device.copy_bytes(matches_.resize(device, {count, 1}).data, matches.data(), matches.size_bytes());
    for_each_team(device, 2 * count,
                  BlurPatch{eyes, matches_.data(), cell, series_.prepare_cleared(device, 2 * count)});
    series_.send(device);
    return series_.receive();
}

}  // namespace midview
