#include "rig/eye_matcher.hpp"

#include <cmath>

#include "core/geometry.hpp"
#include "vision/features/linear_system.hpp"
#include "vision/features/matching.hpp"
#include "vision/features/ransac.hpp"

namespace midview {
namespace {

constexpr int kWantedCorners = 1100;
/// In thumbnail pixels.
constexpr float kRowTolerance = 0.75f;
constexpr int kFewestInliers = 12;

struct RowProblem {
    using Model = RowModel;
    static constexpr int kSampleSize = kRowTerms;

    Centring centring;

    MIDVIEW_HD bool fit(const Match (&sample)[kSampleSize], Model& model) const {
        LinearSystem<float, kRowTerms> system;
        for (int i = 0; i < kSampleSize; ++i) {
            const auto equation = centring.equation(sample[i]);
            for (int k = 0; k < kRowTerms; ++k) system.rows[i][k] = equation.terms[k];
            system.rows[i][kRowTerms] = equation.value;
        }
        float terms[kRowTerms];
        if (!system.solve(terms)) return false;
        for (int k = 0; k < kRowTerms; ++k) model[k] = terms[k];
        // No rig is this far out, so such a model only explains chance matches.
        return fabsf(terms[1]) < 0.15f && fabsf(terms[2]) < 0.15f && fabsf(terms[3]) < 0.2f;
    }

    MIDVIEW_HD bool agrees(const Model& model, const Match& match) const {
        return fabsf(centring.equation(match).residual(model)) < kRowTolerance;
    }
};

/// A team a match, which shares out the two patches.
struct ReportMatches {
    static constexpr int kSide = 8;
    static constexpr int kClipped = 252;

    Thumbnails thumbnails;
    Point origin;  ///< Of the first thumbnail pixel, in the frame.
    ListView<const Point> corners;
    ListView<const Match> matches;
    EyeMatch* reported;
    EyeMatcher::Summary* summary;

    /// Under a tent, whose centre can lie between pixels.
    MIDVIEW_HD static std::array<float, 3> mean_colour(Team team, ImageView<const Rgba> eye, Point centre) {
        int sums[3] = {};
        unsigned peaks[3] = {};
        int weights = 0;
        for (int i = team.lane(); i < kSide * kSide; i += Team::kSize) {
            const int x = int(centre.x) + i % kSide - (kSide / 2 - 1);
            const int y = int(centre.y) + i / kSide - (kSide / 2 - 1);
            const auto tent = [](float distance) { return kSide / 2.0f - fabsf(distance); };
            const int weight = int(256 * tent(float(x) - centre.x) * tent(float(y) - centre.y));
            const Rgba pixel = eye.clamped(x, y);
            const int levels[3] = {pixel.r, pixel.g, pixel.b};
            for (int c = 0; c < 3; ++c) {
                sums[c] += weight * levels[c];
                peaks[c] = std::max(peaks[c], unsigned(levels[c]));
            }
            weights += weight;
        }
        weights = team.sum(weights);
        std::array<float, 3> mean{};
        for (int c = 0; c < 3; ++c) {
            mean[c] = float(team.sum(sums[c])) / float(weights);
            if (team.max(peaks[c]) >= kClipped) mean[c] = -1;
        }
        return mean;
    }

    MIDVIEW_HD Point in_frame(Point p) const {
        return {origin.x + p.x * float(thumbnails.factor), origin.y + p.y * float(thumbnails.factor)};
    }

    MIDVIEW_HD void operator()(Team team, int index) const {
        if (index == 0 && team.leads()) {
            summary->corners = corners.size();
            summary->matches = matches.size();
        }
        if (index >= matches.size()) return;
        const Match match = matches[index];
        const EyeMatch result{{in_frame(match.first), in_frame(match.second)},
                              mean_colour(team, thumbnails.colour.left, match.first),
                              mean_colour(team, thumbnails.colour.right, match.second)};
        if (team.leads()) reported[index] = result;
    }
};

/// Room for an offset of 5 % of the height with a roll of 3 degrees, and a little more.
MatchSettings stereo_reach(Size size) {
    const auto width = float(size.width);
    return {.reach = {width / 2, 0.07f * float(size.height) + 0.035f * width + 2}};
}

}  // namespace

bool EyeMatches::convincing() const {
    return consensus.inliers >= kFewestInliers && 3 * consensus.inliers >= int(all.size());
}

void EyeMatcher::start(const Device& device, const StereoPair& eyes, Rect content, Size frame) {
    match(device, thumbnails_.shrink(device, eyes, thumbnail_factor(eyes.size())), content, frame);
}

void EyeMatcher::start(const Device& device, const StereoPair& eyes, int factor) {
    match(device, thumbnails_.shrink(device, eyes, factor), whole(eyes.size()), eyes.size());
}

void EyeMatcher::match(const Device& device, const Thumbnails& small, Rect content, Size frame) {
    const Size size = small.grey.size();
    const CornerSettings corners{.radius = corner_radius_for(size, kWantedCorners)};
    const Features left = left_.find(device, small.grey.left, corners);
    const Features right = right_.find(device, small.grey.right, corners);
    const SharedList<Match> matches = matcher_.match(device, left, right, stereo_reach(size));
    refine_matches(device, left, right.grey, matches);

    const auto factor = float(small.factor);
    const Point origin{float(content.x) + (factor - 1) / 2, float(content.y) + (factor - 1) / 2};
    const Centring in_frame = Centring::of(frame);
    const Centring centring{{(in_frame.centre.x - origin.x) / factor, (in_frame.centre.y - origin.y) / factor},
                            in_frame.unit / factor};
    Summary* summary = summary_.prepare(device);
    ransac(device, RowProblem{centring}, matches, {}, hypotheses_, &summary->consensus);

    const int slots = std::max(1, matches.capacity);
    for_each_team(
        device, slots,
        ReportMatches{small, origin, left.corners, matches, matches_.prepare_cleared(device, slots), summary});
    matches_.send(device);
    summary_.send(device);
    tolerance_ = kRowTolerance * factor;
}

EyeMatches EyeMatcher::collect() const {
    const Summary& summary = summary_.receive().front();
    return {matches_.receive().first(summary.matches), summary.corners, summary.consensus, tolerance_};
}

}  // namespace midview
