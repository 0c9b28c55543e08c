// The stages that turn a picture and its mixtures into a flow network, and the network's cut back into labels.
// The source stands for the subject. The network covers the box alone.
#pragma once

#include <algorithm>

#include "core/stereo.hpp"
#include "tools/cut/flow_grid.hpp"
#include "tools/cut/grab_cut.hpp"
#include "tools/cut/mixture.hpp"

namespace midview::cutting {

/// Capacities are whole numbers, with this many to a nat.
inline constexpr float kUnitsPerNat = 16;
/// What it costs to part two like neighbours, in nats.
inline constexpr float kSmoothness = 50;
/// More than all of a node's edges together.
inline constexpr int kCertain = int(9 * kSmoothness * kUnitsPerNat);

enum class Hint : std::uint8_t { none, subject, background };

struct MakeFeatures {
    ImageView<const Rgba> picture;
    ImageView<const Disparity> disparity;
    DisparityRange range;
    ImageView<Feature> features;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Rgba pixel = picture(x, y);
        // A narrow range is not stretched so far that the matcher's noise would look like relief.
        const int span = kSubpixels * std::max(range.count(), 32);
        const int depth = disparity.empty() ? 0 : (disparity(x, y) - range.min * kSubpixels) * 256 / span;
        features(x, y) = {{pixel.r, pixel.g, pixel.b, std::uint8_t(clamp_index(depth, 256))}};
    }
};

struct PaintSegment {
    Stroke::Point from, to;  ///< Relative to the view.
    int radius;
    Hint hint;
    ImageView<Hint> hints;

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto run_x = float(to.x - from.x), run_y = float(to.y - from.y);
        const auto off_x = float(x - from.x), off_y = float(y - from.y);
        const float along = (off_x * run_x + off_y * run_y) / fmaxf(run_x * run_x + run_y * run_y, 1);
        const float nearest = fminf(fmaxf(along, 0), 1);
        const float gap_x = off_x - nearest * run_x, gap_y = off_y - nearest * run_y;
        if (gap_x * gap_x + gap_y * gap_y <= float(radius * radius) + 0.5f) hints(x, y) = hint;
    }
};

/// All of the box starts as the subject.
struct StartLabels {
    ImageView<const Hint> hints;
    ImageView<Label> labels;

    MIDVIEW_HD void operator()(int x, int y) const { labels(x, y) = hints(x, y) == Hint::background ? 0 : kComponents; }
};

MIDVIEW_HD int squared_distance(Feature a, Feature b) {
    int sum = 0;
    MIDVIEW_UNROLL
    for (int i = 0; i < Feature::kLength; ++i) sum += (a.at[i] - b.at[i]) * (a.at[i] - b.at[i]);
    return sum;
}

/// Of every pair of neighbours, once. One call takes a piece of a column.
struct SumContrast {
    static constexpr int kRows = 16;

    ImageView<const Feature> features;
    std::int64_t* total;

    MIDVIEW_HD void operator()(int x, int piece) const {
        int sum = 0;
        for (int y = piece * kRows; y < (piece + 1) * kRows && y < features.height; ++y) {
            for (int direction = 0; direction < kDirections / 2; ++direction) {
                sum += squared_distance(features(x, y), features.clamped(x + step_x(direction), y + step_y(direction)));
            }
        }
        atomic_add(*total, sum);
    }
};

/// An edge is cheap to cut where the contrast is high for this picture. One that leaves the box leads to the sink.
struct LinkNeighbours {
    ImageView<const Feature> features;
    const std::int64_t* total_contrast;
    Rect box;
    FlowGrid grid;

    MIDVIEW_HD void operator()(int x, int y) const {
        const float falloff = float(features.size().area()) * (kDirections / 4.0f) / float(*total_contrast + 1);
        int excess = 0;
        for (int direction = 0; direction < kDirections; ++direction) {
            const int dx = step_x(direction), dy = step_y(direction);
            const int contrast =
                squared_distance(features(box.x + x, box.y + y), features.clamped(box.x + x + dx, box.y + y + dy));
            const float full = kSmoothness * kUnitsPerNat * (dx != 0 && dy != 0 ? 0.70710678f : 1);
            const int weight = int(rintf(full * expf(-falloff * float(contrast))));
            const bool inside = grid.excess.contains(x + dx, y + dy);
            grid.capacity(y * box.width + x, direction) = inside ? weight : 0;
            if (!inside && features.contains(box.x + x + dx, box.y + y + dy)) excess -= weight;
        }
        grid.excess(x, y) = excess;
    }
};

/// Adds only the change since the last cut, whose flow is thereby kept. Views are cropped to the box.
struct LinkTerminals {
    ImageView<const Feature> features;
    ImageView<const Hint> hints;
    const Gaussian* gaussians;
    ImageView<int> terminals;
    ImageView<int> excess;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr float kMostNats = 100;
        const float odds =
            likeliest(gaussians, 0, features(x, y)).cost - likeliest(gaussians, kComponents, features(x, y)).cost;
        const int by_likeness = int(rintf(kUnitsPerNat * fminf(fmaxf(odds, -kMostNats), kMostNats)));
        const Hint hint = hints(x, y);
        const int terminal = hint == Hint::none ? by_likeness : hint == Hint::subject ? +kCertain : -kCertain;
        excess(x, y) += terminal - terminals(x, y);
        terminals(x, y) = terminal;
    }
};

struct TakeSides {
    ImageView<const int> heights;
    ImageView<Label> labels;
    ImageView<Grey> mask;

    MIDVIEW_HD void operator()(int x, int y) const {
        const bool subject = heights(x, y) == kCutOff;
        labels(x, y) = subject ? kComponents : 0;
        mask(x, y) = subject ? 255 : 0;
    }
};

}  // namespace midview::cutting
