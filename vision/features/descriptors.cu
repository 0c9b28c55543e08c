#include "vision/features/descriptors.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_team.hpp"

namespace midview {
namespace {

constexpr int kDirectionRadius = 6;
constexpr int kDirectionSide = 2 * kDirectionRadius + 1;
constexpr int kDirectionBins = 32;

constexpr int kPatchSide = 16;
constexpr int kCells = 4;
constexpr int kPaddedCells = kCells + 2;
constexpr int kCellBins = 8;
/// Histograms are integers, which add up alike in any order.
constexpr float kFixedPoint = 64;

/// The direction in turns, from 0 to 1, within a quarter of a degree. Unlike atan2f, it has the same bits on
/// every processor.
MIDVIEW_HD float turns(float x, float y) {
    const float wide = fabsf(x);
    const float tall = fabsf(y);
    const float slope = std::min(wide, tall) / (std::max(wide, tall) + 1e-6f);
    const float octant = slope * (0.125f + 0.0435f * (1 - slope));
    const float quadrant = tall > wide ? 0.25f - octant : octant;
    const float half = x < 0 ? 0.5f - quadrant : quadrant;
    return y < 0 ? 1 - half : half;
}

/// A bell that reaches zero at `reach`.
MIDVIEW_HD float bell(float x, float y, float reach) {
    const float inside = std::max(0.0f, 1 - (x * x + y * y) / (reach * reach));
    return inside * inside;
}

/// A team a corner: lanes take the patch's samples in turn and add them to histograms in shared memory.
struct Describe {
    ImageView<const Gradient> gradients;
    ListView<const Point> corners;
    Descriptor* descriptors;

    struct Shared {
        /// For each direction, the sum of the gradients that point that way.
        int along_x[kDirectionBins];
        int along_y[kDirectionBins];
        /// The rim takes what spills over the patch's edge, which saves a test on each addition.
        int cells[kPaddedCells * kPaddedCells * kCellBins];
    };

    MIDVIEW_HD Point gradient_near(float x, float y) const {
        const Gradient g = gradients.clamped(int(lrintf(x)), int(lrintf(y)));
        return {float(g.x), float(g.y)};
    }

    MIDVIEW_HD static Point smoothed_direction(const Shared& shared, int bin) {
        Point sum;
        for (int step = -3; step <= 3; ++step) {
            const int neighbour = (bin + step) & (kDirectionBins - 1);
            const int weight = 4 - std::max(step, -step);
            sum = {sum.x + float(weight * shared.along_x[neighbour]),
                   sum.y + float(weight * shared.along_y[neighbour])};
        }
        return sum;
    }

    /// A unit vector.
    MIDVIEW_HD Point main_direction(Team team, Point corner, Shared& shared) const {
        for (int i = team.lane(); i < kDirectionSide * kDirectionSide; i += Team::kSize) {
            const int dx = i % kDirectionSide - kDirectionRadius;
            const int dy = i / kDirectionSide - kDirectionRadius;
            const Point g = gradient_near(corner.x + float(dx), corner.y + float(dy));
            const float weight = kFixedPoint * bell(float(dx), float(dy), kDirectionRadius + 2);
            const int bin = int(turns(g.x, g.y) * kDirectionBins) & (kDirectionBins - 1);
            team.add(shared.along_x[bin], int(weight * g.x));
            team.add(shared.along_y[bin], int(weight * g.y));
        }
        team.sync();
        unsigned best = 0;
        for (int bin = team.lane(); bin < kDirectionBins; bin += Team::kSize) {
            const Point sum = smoothed_direction(shared, bin);
            best = std::max(best, unsigned(sqrtf(sum.x * sum.x + sum.y * sum.y)) * kDirectionBins + bin);
        }
        const Point sum = smoothed_direction(shared, int(team.max(best) % kDirectionBins));
        const float length = sqrtf(sum.x * sum.x + sum.y * sum.y);
        return length > 0 ? Point{sum.x / length, sum.y / length} : Point{1, 0};
    }

    /// Shares the sample out among the two nearest cells along each axis and the two nearest directions.
    MIDVIEW_HD static void add_sample(Team team, Shared& shared, Point cell, float direction, float weight) {
        const int column = int(cell.x);
        const int row = int(cell.y);
        const int bin = int(direction);
        const float beyond[3] = {cell.x - float(column), cell.y - float(row), direction - float(bin)};
        for (int dy = 0; dy < 2; ++dy) {
            for (int dx = 0; dx < 2; ++dx) {
                const float share = weight * (dx ? beyond[0] : 1 - beyond[0]) * (dy ? beyond[1] : 1 - beyond[1]);
                int* bins = shared.cells + ((row + dy) * kPaddedCells + column + dx) * kCellBins;
                team.add(bins[bin & (kCellBins - 1)], int(share * (1 - beyond[2])));
                team.add(bins[(bin + 1) & (kCellBins - 1)], int(share * beyond[2]));
            }
        }
    }

    MIDVIEW_HD void fill_cells(Team team, Point corner, Point axis, Shared& shared) const {
        constexpr float kMiddle = (kPatchSide - 1) / 2.0f;
        constexpr float kCellsPerSample = float(kCells) / kPatchSide;
        constexpr float kMiddleCell = (kPaddedCells - 1) / 2.0f;
        for (int i = team.lane(); i < kPatchSide * kPatchSide; i += Team::kSize) {
            const int row = i / kPatchSide;
            const float u = float(i % kPatchSide) - kMiddle;
            const float v = float(row) - kMiddle;
            const Point g = gradient_near(corner.x + u * axis.x - v * axis.y, corner.y + u * axis.y + v * axis.x);
            const float direction = turns(g.x * axis.x + g.y * axis.y, g.y * axis.x - g.x * axis.y) * kCellBins;
            const float weight = kFixedPoint * sqrtf(g.x * g.x + g.y * g.y) * bell(u, v, kPatchSide);
            const Point cell{kMiddleCell + u * kCellsPerSample, kMiddleCell + v * kCellsPerSample};
            add_sample(team, shared, cell, direction, weight);
        }
        team.sync();
    }

    MIDVIEW_HD static void normalise(Team team, const Shared& shared, Descriptor& descriptor) {
        constexpr int kRowLength = kCells * kCellBins;
        constexpr int kLength = kCells * kRowLength;
        const auto bin = [&](int i) {
            return shared.cells[((i / kRowLength + 1) * kPaddedCells + 1) * kCellBins + i % kRowLength];
        };
        int total = 0;
        for (int i = team.lane(); i < kLength; i += Team::kSize) total += bin(i);
        const float scale = 1 / float(team.sum(total) + 1);
        for (int i = team.lane(); i < kLength; i += Team::kSize) {
            descriptor.at[i] = std::uint8_t(std::min(255, int(512 * sqrtf(float(bin(i)) * scale))));
        }
    }

    MIDVIEW_HD void operator()(Team team, int index, Shared& shared) const {
        if (index >= corners.size()) return;
        for (int i = team.lane(); i < kDirectionBins; i += Team::kSize) shared.along_x[i] = shared.along_y[i] = 0;
        for (int i = team.lane(); i < kPaddedCells * kPaddedCells * kCellBins; i += Team::kSize) shared.cells[i] = 0;
        team.sync();
        const Point corner = corners[index];
        fill_cells(team, corner, main_direction(team, corner, shared), shared);
        normalise(team, shared, descriptors[index]);
    }
};

}  // namespace

void describe(const Device& device, ImageView<const Gradient> gradients, ListView<const Point> corners,
              Descriptor* descriptors) {
    for_each_team(device, corners.capacity, Describe{gradients, corners, descriptors});
}

}  // namespace midview
