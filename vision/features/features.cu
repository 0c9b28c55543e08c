#include "vision/features/features.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_team.hpp"

namespace midview {
namespace {

struct Sobel {
    ImageView<const Grey> grey;
    ImageView<Gradient> gradients;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (x == 0 || y == 0 || x == grey.width - 1 || y == grey.height - 1) {
            gradients(x, y) = {0, 0};
            return;
        }
        const auto at = [&](int dx, int dy) -> int { return grey(x + dx, y + dy); };
        const int falling = at(1, 1) - at(-1, -1);
        const int rising = at(1, -1) - at(-1, 1);
        gradients(x, y) = {std::int16_t(falling + rising + 2 * (at(1, 0) - at(-1, 0))),
                           std::int16_t(falling - rising + 2 * (at(0, 1) - at(0, -1)))};
    }
};

// Corners.

constexpr int kWindowRadius = 2;
constexpr int kWindowSide = 2 * kWindowRadius + 1;
/// The margin keeps the window off the outermost pixels, which have no gradient.
constexpr int kMargin = kWindowRadius + 1;
/// The corner response that a slope of one grey level a pixel gives.
constexpr int kResponseScale = kSobelGain * kWindowSide * 8;
constexpr int kMaxRadius = 100;

/// Computes the corner response: the square root of the structure tensor's smaller eigenvalue. The `response` image is
/// smaller than the picture by kMargin on every side.
struct ShiTomasi {
    ImageView<const Gradient> gradients;
    ImageView<std::uint16_t> response;

    MIDVIEW_HD void operator()(int x, int y) const {
        int xx = 0;
        int xy = 0;
        int yy = 0;
        for (int dy = -kWindowRadius; dy <= kWindowRadius; ++dy) {
            for (int dx = -kWindowRadius; dx <= kWindowRadius; ++dx) {
                const Gradient& g = gradients(x + kMargin + dx, y + kMargin + dy);
                xx += g.x * g.x;
                xy += g.x * g.y;
                yy += g.y * g.y;
            }
        }
        const float spread = sqrtf(float(xx - yy) * float(xx - yy) + 4 * float(xy) * float(xy));
        const float smaller = fabsf(float(xx + yy) - spread) / 2;
        response(x, y) = std::uint16_t(int(sqrtf(smaller) * (float(kResponseScale) / (kSobelGain * kWindowSide))));
    }
};

/// Returns the offset, in pixels, of the vertex of the parabola through three neighbouring responses.
MIDVIEW_HD float peak_offset(int before, int peak, int after) {
    const int curvature = 2 * peak - before - after;
    return curvature > 0 ? float(after - before) / float(2 * curvature) : 0;
}

/// Non-maximum suppression, with one team for each cell of a grid. A cell is so small that only its strongest pixel can
/// be a corner, so a team searches one neighbourhood and fills one slot.
struct SuppressNonMaxima {
    ImageView<const std::uint16_t> response;
    CornerSettings settings;
    int columns;
    Slots<Point> corners;

    struct Peak {
        int x, y, response, mean;
    };

    /// Returns the strongest pixel of a square and the square's mean response. Among equal pixels the last in reading
    /// order wins, so overlapping squares agree.
    MIDVIEW_HD Peak peak_of_square(Team team, int left, int top, int side) const {
        const int width = std::min(left + side, response.width) - std::max(left, 0);
        const int height = std::min(top + side, response.height) - std::max(top, 0);
        const Rect part{std::max(left, 0), std::max(top, 0), width, height};
        unsigned best = 0;
        int sum = 0;
        for (int y = 0; y < height; ++y) {
            for (int x = team.lane(); x < width; x += Team::kSize) {
                const unsigned value = response(part.x + x, part.y + y);
                best = std::max(best, value << 16 | y << 8 | x);
                sum += int(value);
            }
        }
        best = team.max(best);
        return {part.x + int(best & 255), part.y + int(best >> 8 & 255), int(best >> 16),
                team.sum(sum) / (width * height)};
    }

    MIDVIEW_HD bool is_corner(Team team, Peak peak) const {
        if (float(peak.response) < settings.noise_floor * kResponseScale) return false;
        if (!response.contains(peak.x - 1, peak.y - 1) || !response.contains(peak.x + 1, peak.y + 1)) return false;
        const int radius = settings.radius;
        const Peak around = peak_of_square(team, peak.x - radius, peak.y - radius, 2 * radius + 1);
        return around.x == peak.x && around.y == peak.y &&
               float(peak.response) >= settings.distinctness * float(around.mean);
    }

    MIDVIEW_HD void operator()(Team team, int cell) const {
        const int side = settings.radius + 1;
        const Peak peak = peak_of_square(team, cell % columns * side, cell / columns * side, side);
        const bool found = is_corner(team, peak);
        if (!team.leads()) return;
        if (!found) return corners.drop(cell);
        const auto at = [&](int dx, int dy) -> int { return response(peak.x + dx, peak.y + dy); };
        corners.keep(cell, {float(peak.x + kMargin) + peak_offset(at(-1, 0), peak.response, at(1, 0)),
                            float(peak.y + kMargin) + peak_offset(at(0, -1), peak.response, at(0, 1))});
    }
};

// Descriptors.

constexpr int kDirectionRadius = 6;
constexpr int kDirectionSide = 2 * kDirectionRadius + 1;
constexpr int kDirectionBins = 32;

constexpr int kPatchSide = 16;
constexpr int kCells = 4;
constexpr int kPaddedCells = kCells + 2;
constexpr int kCellBins = 8;
/// Histogram weights are scaled to integers, whose sum does not depend on the order of the additions.
constexpr float kFixedPoint = 64;

/// Returns a vector's angle in turns, from 0 to 1, accurate to a quarter of a degree. Unlike atan2f, it gives the same
/// bits on every processor.
MIDVIEW_HD float angle_in_turns(float x, float y) {
    const float wide = fabsf(x);
    const float tall = fabsf(y);
    const float slope = std::min(wide, tall) / (std::max(wide, tall) + 1e-6f);
    const float octant = slope * (0.125f + 0.0435f * (1 - slope));
    const float quadrant = tall > wide ? 0.25f - octant : octant;
    const float half = x < 0 ? 0.5f - quadrant : quadrant;
    return y < 0 ? 1 - half : half;
}

/// Returns a bell-shaped weight that is 1 at the origin and falls to 0 at the radius `reach`.
MIDVIEW_HD float biweight(float x, float y, float reach) {
    const float inside = std::max(0.0f, 1 - (x * x + y * y) / (reach * reach));
    return inside * inside;
}

/// Computes descriptors, with one team for each corner. The lanes take the patch's samples in rotation and add them to
/// histograms in shared memory.
struct Describe {
    ImageView<const Gradient> gradients;
    ListView<const Point> corners;
    Descriptor* descriptors;

    struct Shared {
        /// Each bin holds the sum of the gradients that point in its direction.
        int along_x[kDirectionBins];
        int along_y[kDirectionBins];
        /// The histograms have a border of one cell, which absorbs what spills over the patch's edge and so saves a
        /// bounds check on each addition.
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

    /// Returns the unit vector of the strongest gradient direction around the corner.
    MIDVIEW_HD Point dominant_orientation(Team team, Point corner, Shared& shared) const {
        for (int i = team.lane(); i < kDirectionSide * kDirectionSide; i += Team::kSize) {
            const int dx = i % kDirectionSide - kDirectionRadius;
            const int dy = i / kDirectionSide - kDirectionRadius;
            const Point g = gradient_near(corner.x + float(dx), corner.y + float(dy));
            const float weight = kFixedPoint * biweight(float(dx), float(dy), kDirectionRadius + 2);
            const int bin = int(angle_in_turns(g.x, g.y) * kDirectionBins) & (kDirectionBins - 1);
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

    /// Distributes a sample trilinearly over the two nearest cells along each axis and the two nearest directions.
    MIDVIEW_HD static void add_sample(Team team, Shared& shared, Point cell, float direction, float weight) {
        const int column = int(cell.x);
        const int row = int(cell.y);
        const int bin = int(direction);
        const float fraction[3] = {cell.x - float(column), cell.y - float(row), direction - float(bin)};
        for (int dy = 0; dy < 2; ++dy) {
            for (int dx = 0; dx < 2; ++dx) {
                const float share =
                    weight * (dx ? fraction[0] : 1 - fraction[0]) * (dy ? fraction[1] : 1 - fraction[1]);
                int* bins = shared.cells + ((row + dy) * kPaddedCells + column + dx) * kCellBins;
                team.add(bins[bin & (kCellBins - 1)], int(share * (1 - fraction[2])));
                team.add(bins[(bin + 1) & (kCellBins - 1)], int(share * fraction[2]));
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
            const float direction =
                angle_in_turns(g.x * axis.x + g.y * axis.y, g.y * axis.x - g.x * axis.y) * kCellBins;
            const float weight = kFixedPoint * sqrtf(g.x * g.x + g.y * g.y) * biweight(u, v, kPatchSide);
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
        fill_cells(team, corner, dominant_orientation(team, corner, shared), shared);
        normalise(team, shared, descriptors[index]);
    }
};

}  // namespace

void sobel(const Device& device, ImageView<const Grey> grey, ImageView<Gradient> gradients) {
    for_each_pixel(device, grey.size(), Sobel{grey, gradients});
}

int corner_radius_for(Size size, int count) {
    return std::max(2, int(std::sqrt(double(size.area()) / count) / 2));
}

SharedList<Point> FeatureFinder::detect_corners(const Device& device, ImageView<const Gradient> gradients,
                                                CornerSettings settings) {
    const Size size{std::max(0, gradients.width - 2 * kMargin), std::max(0, gradients.height - 2 * kMargin)};
    for_each_pixel(device, size, ShiTomasi{gradients, response_.resize(device, size)});

    settings.radius = std::clamp(settings.radius, 1, kMaxRadius);
    const int columns = ceil_div(size.width, settings.radius + 1);
    const int cells = columns * ceil_div(size.height, settings.radius + 1);
    for_each_team(device, cells, SuppressNonMaxima{response_, settings, columns, corners_.slots(device, cells)});
    return corners_.compact(device);
}

Features FeatureFinder::find(const Device& device, ImageView<const Grey> grey, const CornerSettings& settings) {
    const std::shared_ptr<Storage> storage = storage_.take();
    const ImageView<Gradient> gradients = storage->gradients.resize(device, grey.size());
    sobel(device, grey, gradients);

    storage->corners = {};  // Releasing the old list first lets the new one reuse its memory.
    storage->corners = detect_corners(device, gradients, settings);
    const ListView<const Point> corners = storage->corners;
    Descriptor* descriptors = storage->descriptors.resize(device, {corners.capacity, 1}).data;
    for_each_team(device, corners.capacity, Describe{gradients, corners, descriptors});
    return {{grey, gradients, corners, descriptors}, storage};
}

}  // namespace midview
