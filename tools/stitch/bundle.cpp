// The cameras are first fitted as one that turned and zoomed, which gives the focal lengths and keeps the far side of
// each photograph in shape. Then each homography is set free to depart from that as far as its ties demand.
#include "tools/stitch/bundle.hpp"

#include <algorithm>
#include <opencv2/core/affine.hpp>

#include "tools/stitch/tie_fit.hpp"

namespace midview::stitching {
namespace {

/// A distortion is believed if it leaves less than this share of the residual. Parallax alone seldom does as much.
constexpr double kTellingGain = 0.75;
constexpr double kLeastK1 = 0.003;
/// In the ties' errors, of which a photograph's diagonal has about 3000.
constexpr double kLargestTurningResidual = 15;
constexpr double kLargestGapInACircle = 600;
/// How far a fit is expected to move from its start: in radians, in the logarithm of the focal length, and in the
/// entries of a homography.
constexpr double kUsualTurn = 1;
constexpr double kUsualLogZoom = 0.5;
constexpr double kUsualDeparture = 0.004;

struct Pose {
    cv::Matx33d rotation = cv::Matx33d::eye();
    double focal = 1;

    cv::Matx33d matrix() const { return cv::Matx33d::diag({focal, focal, 1}) * rotation; }
    cv::Vec3d direction(const cv::Vec3d& ray) const { return cv::normalize(cv::Vec3d(ray[0], ray[1], focal)); }
};

/// How widely one side's rays lie about their mean.
double spread(std::span<const RayPair> pairs, cv::Vec3d RayPair::*side) {
    cv::Vec3d sum;
    double squares = 0;
    for (const RayPair& pair : pairs) {
        sum += pair.*side;
        squares += (pair.*side).dot(pair.*side);
    }
    return std::sqrt(std::max(squares - sum.dot(sum) / double(pairs.size()), 1e-12));
}

/// The pose that best lays a photograph's rays on those of one that is placed already (Kabsch).
Pose pose_beside(const Pose& placed, std::span<const RayPair> pairs, bool placed_is_first) {
    const auto known = placed_is_first ? &RayPair::first : &RayPair::second;
    const auto own = placed_is_first ? &RayPair::second : &RayPair::first;
    Pose pose{.focal = placed.focal * spread(pairs, own) / spread(pairs, known)};
    cv::Matx33d products;
    for (const RayPair& pair : pairs) products += pose.direction(pair.*own) * placed.direction(pair.*known).t();
    cv::Matx33d u, vt;
    cv::Vec3d singular_values;
    cv::SVD::compute(products, singular_values, u, vt);
    pose.rotation = u * cv::Matx33d::diag({1, 1, cv::determinant(u * vt)}) * vt * placed.rotation;
    return pose;
}

/// Chains the tree's links at focal lengths from a very wide lens to a very long one, and keeps what fits best.
std::vector<Pose> first_poses(std::span<const Optics> optics, std::span<const Link> links, const Tree& tree) {
    constexpr int kTrials = 12;
    std::vector<std::vector<RayPair>> rays;
    for (const int index : tree.links) {
        rays.push_back(ray_pairs(links[index], optics[links[index].first], optics[links[index].second]));
    }
    std::vector<Pose> best, poses(optics.size());
    double least = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
        poses[tree.photographs.front()].focal = 0.5 * std::pow(1.5, trial);
        double residuals = 0;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const Link& link = links[tree.links[i]];
            const int child = tree.photographs[i + 1];
            poses[child] = pose_beside(poses[link.other(child)], rays[i], child == link.second);
            residuals += median_residual(rays[i], poses[link.second].matrix() * poses[link.first].matrix().inv());
        }
        if (best.empty() || residuals < least) std::tie(best, least) = std::tie(poses, residuals);
    }
    return best;
}

/// The root keeps its rotation and its plane, which fixes the scene's frame.
struct Solution {
    std::vector<Pose> poses;
    double turning_residual;
    TieFit free;
};

Solution solve(std::vector<Pose> poses, int root, std::span<const Optics> optics, std::span<const Link> links,
               std::optional<double> k1) {
    const auto turned = [&](int photograph, const double* terms) {
        const Pose& start = poses[photograph];
        const cv::Vec3d turn = photograph == root ? cv::Vec3d() : cv::Vec3d(terms);
        return Pose{cv::Affine3d(turn).rotation() * start.rotation, start.focal * std::exp(terms[3])};
    };
    const auto turned_matrix = [&](int photograph, const double* terms) { return turned(photograph, terms).matrix(); };
    const TieFit rigid =
        fit_ties({{kUsualTurn, kUsualTurn, kUsualTurn, kUsualLogZoom}, turned_matrix}, optics, links, k1);
    for (int photograph = 0; photograph < rigid.terms.rows; ++photograph) {
        poses[photograph] = turned(photograph, rigid.terms[photograph]);
    }

    constexpr int kEntries = 8;
    const auto departed = [&](int photograph, const double* terms) {
        cv::Matx33d departure = cv::Matx33d::eye();
        for (int i = 0; i < kEntries && photograph != root; ++i) departure.val[i] += terms[i];
        return departure * rigid.matrices[photograph];
    };
    return {poses, rigid.residual,
            fit_ties({std::vector(kEntries, kUsualDeparture), departed}, optics, links, rigid.k1)};
}

/// The tree's links, and those others that roughly agree with what these say. A repeated pattern makes the rest.
std::vector<Link> consistent_links(const std::vector<Pose>& poses, std::span<const Optics> optics,
                                   std::span<const Link> links, const Tree& tree) {
    std::vector<Link> kept, others;
    for (int index = 0; index < std::ssize(links); ++index) {
        if (std::ranges::count(tree.photographs, links[index].first) == 0) continue;
        (std::ranges::count(tree.links, index) > 0 ? kept : others).push_back(links[index]);
    }
    if (others.empty()) return kept;
    const TieFit fit = solve(poses, tree.photographs.front(), optics, kept, {}).free;
    std::ranges::copy_if(others, std::back_inserter(kept), [&](const Link& link) {
        return median_residual(ray_pairs(link, optics[link.first], optics[link.second]),
                               fit.matrices[link.second] * fit.matrices[link.first].inv()) < kLargestGapInACircle;
    });
    return kept;
}

}  // namespace

Bundle adjust_bundle(std::span<const Optics> optics, std::span<const Link> links, const Tree& tree,
                     bool find_distortion) {
    const int root = tree.photographs.front();
    const std::vector<Pose> start = first_poses(optics, links, tree);
    Bundle bundle{{}, consistent_links(start, optics, links, tree)};

    std::vector<Optics> lenses(optics.begin(), optics.end());
    if (find_distortion) std::ranges::transform(optics, lenses.begin(), [](auto& own) { return with_k1(own, 0); });
    Solution best = solve(start, root, lenses, bundle.links, {});
    if (find_distortion) {
        Solution bent = solve(best.poses, root, lenses, bundle.links, optics[root].lens().distortion.k1);
        const double k1 = *bent.free.k1;
        if (bent.free.residual < kTellingGain * best.free.residual && std::abs(k1) > kLeastK1) {
            best = std::move(bent);
            for (Optics& own : lenses) own = with_k1(own, k1);
        }
    }

    bundle.turned = best.turning_residual < kLargestTurningResidual;
    for (std::size_t photograph = 0; photograph < lenses.size(); ++photograph) {
        Camera camera{lenses[photograph], {}, float(best.poses[photograph].focal)};
        const cv::Matx33f matrix = best.free.matrices[photograph];
        for (int i = 0; i < 9; ++i) camera.ray_of_direction.m[i / 3][i % 3] = matrix.val[i];
        bundle.cameras.push_back(camera);
    }
    return bundle;
}

}  // namespace midview::stitching
