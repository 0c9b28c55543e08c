#include "rig/alignment/eye_matcher.hpp"

#include <cmath>

#include "core/geometry.hpp"
#include "vision/features/linear_system.hpp"
#include "vision/features/matching.hpp"
#include "vision/features/ransac.hpp"

namespace midview {
namespace {

constexpr int kWantedCorners = 1100;
/// RANSAC's inlier threshold, in thumbnail pixels.
constexpr float kRowTolerance = 0.75f;
constexpr int kFewestInliers = 12;

struct RowProblem {
    using Model = RowModel;
    static constexpr int kSampleSize = kRowTerms;

    Normalisation normalisation;

    MIDVIEW_HD bool fit(const Match (&sample)[kSampleSize], Model& model) const {
        LinearSystem<float, kRowTerms> system;
        for (int i = 0; i < kSampleSize; ++i) {
            const auto equation = normalisation.equation(sample[i]);
            for (int k = 0; k < kRowTerms; ++k) system.rows[i][k] = equation.terms[k];
            system.rows[i][kRowTerms] = equation.value;
        }
        float terms[kRowTerms];
        if (!system.solve(terms)) return false;
        for (int k = 0; k < kRowTerms; ++k) model[k] = terms[k];
        // No real rig is misaligned beyond these limits, so such a model would only explain chance matches.
        return fabsf(terms[1]) < 0.15f && fabsf(terms[2]) < 0.15f && fabsf(terms[3]) < 0.2f;
    }

    MIDVIEW_HD bool agrees(const Model& model, const Match& match) const {
        return fabsf(normalisation.equation(match).residual(model)) < kRowTolerance;
    }
};

/// Converts the matches to the frame's pixels and adds their colours. One team handles a match, and its lanes share out
/// the pixels of the two patches.
struct ReportMatches {
    static constexpr int kSide = 8;
    static constexpr int kClipped = 252;

    StereoLevel thumbnails;
    Point origin;  ///< The centre of the first thumbnail pixel, in the frame.
    ListView<const Point> corners;
    ListView<const Match> matches;
    EyeMatch* reported;
    EyeMatcher::Summary* summary;

    /// Returns a patch's mean under a tent window, whose centre may lie between pixels.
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

/// The search window allows an offset of 5 % of the height with a roll of 3 degrees, and a little more.
MatchSettings stereo_search_window(Size size) {
    const auto width = float(size.width);
    return {.reach = {width / 2, 0.07f * float(size.height) + 0.035f * width + 2}};
}

}  // namespace

bool EyeMatches::convincing() const {
    return consensus.inliers >= kFewestInliers && 3 * consensus.inliers >= int(all.size());
}

Deferred<EyeMatches> EyeMatcher::match(const Device& device, Frame& frame, int whole_factor) {
    const StereoLevel small = thumbnails_of(device, frame, whole_factor, pyramid_);
    const Size size = small.grey.size();
    const CornerSettings corners{.radius = corner_radius_for(size, kWantedCorners)};
    const Features left = left_.find(device, small.grey.left, corners);
    const Features right = right_.find(device, small.grey.right, corners);
    const SharedList<Match> matches = matcher_.match(device, left, right, stereo_search_window(size));
    refine_matches(device, left, right.grey, matches);

    const auto factor = float(small.factor);
    const Point origin{float(frame.content.x) + (factor - 1) / 2, float(frame.content.y) + (factor - 1) / 2};
    const Normalisation in_frame = Normalisation::of(frame.size);
    const Normalisation normalisation{
        {(in_frame.centre.x - origin.x) / factor, (in_frame.centre.y - origin.y) / factor}, in_frame.unit / factor};
    Summary* summary = summary_.prepare(device);
    ransac(device, RowProblem{normalisation}, matches, {}, hypotheses_, &summary->consensus);

    const int slots = std::max(1, matches.capacity);
    for_each_team(
        device, slots,
        ReportMatches{small, origin, left.corners, matches, matches_.prepare_cleared(device, slots), summary});
    return summary_.send(device).then([list = matches_.send(device), factor](const std::vector<Summary>& totals) {
        const Summary& total = totals.front();
        std::vector<EyeMatch> all = list.wait();
        all.resize(total.matches);
        return EyeMatches{std::move(all), total.corners, total.consensus, kRowTolerance * factor};
    });
}

}  // namespace midview
