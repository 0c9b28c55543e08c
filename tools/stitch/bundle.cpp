// The cameras are first fitted as rotations with focal lengths, which keeps the parts of each photo outside its
// overlaps in shape. Each homography is then freed to depart from that solution as far as its correspondences demand.
// Both fits are robust least squares by Gauss-Newton.
#include "tools/stitch/bundle.hpp"

#include <algorithm>
#include <functional>
#include <opencv2/core.hpp>
#include <opencv2/core/affine.hpp>
#include <optional>

namespace midview::stitching {
namespace {

/// A correspondence as two undistorted rays.
struct RayPair {
    cv::Vec3d first;
    cv::Vec3d second;
    double weight;  ///< Converts a difference from the second ray into multiples of the correspondence's error.

    cv::Vec2d residual(const cv::Matx33d& first_to_second) const {
        const cv::Vec3d ray = first_to_second * first;
        // A ray that lands behind the camera must give a large residual, and not be taken for the opposite ray.
        const double scale = 1 / std::max(ray[2], 1e-3 * (std::abs(ray[0]) + std::abs(ray[1]) - ray[2]));
        return {weight * (ray[0] * scale - second[0]), weight * (ray[1] * scale - second[1])};
    }
};

Intrinsics with_k1(const Intrinsics& intrinsics, double k1) {
    Lens lens = intrinsics.lens();
    lens.distortion.k1 = float(k1);
    return {lens, intrinsics.size()};
}

std::vector<RayPair> ray_pairs(const Link& link, const Intrinsics& first, const Intrinsics& second) {
    std::vector<RayPair> pairs;
    pairs.reserve(link.overlap.correspondences.size());
    for (const Correspondence& match : link.overlap.correspondences) {
        const Direction a = first.unproject(match.first), b = second.unproject(match.second);
        // Residuals are measured in pixels. Otherwise a distortion could reduce them just by shrinking all rays.
        const Lens& lens = second.lens();
        const double stretch = 1 + 2 * double(lens.distortion.k1) * (b.x * b.x + b.y * b.y);
        pairs.push_back({{a.x, a.y, 1}, {b.x, b.y, 1}, std::max(stretch, 0.3) * lens.focal.x / match.error});
    }
    return pairs;
}

double median_residual(std::span<const RayPair> pairs, const cv::Matx33d& first_to_second) {
    std::vector<double> lengths;
    lengths.reserve(pairs.size());
    for (const RayPair& pair : pairs) lengths.push_back(cv::norm(pair.residual(first_to_second)));
    const auto middle = lengths.begin() + std::ssize(lengths) / 2;
    std::nth_element(lengths.begin(), middle, lengths.end());
    return *middle;
}

/// A parameterisation of the cameras. Every camera has the same number of terms, which start at 0.
struct CameraModel {
    /// The standard deviation of each term's zero-mean prior, which settles only what the correspondences leave open.
    std::vector<double> deviations;
    /// Returns the matrix that maps scene directions to the photo's rays.
    std::function<cv::Matx33d(int photo, const double* terms)> matrix;
};

struct CameraFit {
    cv::Mat1d terms;  ///< One row for each photo.
    std::vector<cv::Matx33d> matrices;
    std::optional<double> k1;
    double residual = 0;  ///< The mean over the links of their median residuals.
};

constexpr int kMaxIterations = 20;
/// The largest change of any term in one step. The limit keeps a poor initial estimate from diverging.
constexpr double kMaxStep = 0.3;
constexpr double kK1Sigma = 0.05;
constexpr double kMaxK1 = 0.25;
/// The step sizes of the finite differences. Lenses compute in floats, so k1 needs the larger step.
constexpr double kTermDelta = 1e-6;
constexpr double kK1Delta = 1e-3;
/// A floor under the residual keeps the weights finite for photos that agree exactly.
constexpr double kMinResidual = 0.01;

/// Fits a CameraModel to the links. If an initial `k1` is given, it is fitted too, as one value for all lenses.
class GaussNewton {
public:
    GaussNewton(const CameraModel& model, std::span<const Intrinsics> intrinsics, std::span<const Link> links,
                std::optional<double> k1)
        : model_(model),
          intrinsics_(intrinsics),
          links_(links),
          count_(int(model.deviations.size())),
          fit_{cv::Mat1d::zeros(int(intrinsics.size()), count_), std::vector<cv::Matx33d>(intrinsics.size()), k1} {}

    CameraFit run() {
        linearise();
        for (int step = 0; step < kMaxIterations && advance(); ++step) linearise();
        return fit_;
    }

private:
    /// The unknowns are every photo's terms, followed by k1.
    int k1_index() const { return fit_.terms.rows * count_; }

    std::vector<RayPair> rays_of(const Link& link, double delta) const {
        const auto intrinsics = [&](int photo) {
            return fit_.k1 ? with_k1(intrinsics_[photo], *fit_.k1 + delta) : intrinsics_[photo];
        };
        return ray_pairs(link, intrinsics(link.first), intrinsics(link.second));
    }

    cv::Matx33d perturbed(int photo, int term) const {
        std::vector<double> terms(fit_.terms[photo], fit_.terms[photo] + count_);
        terms[term] += kTermDelta;
        return model_.matrix(photo, terms.data());
    }

    /// Adds a link to the normal equations and returns its median residual. The Cauchy weights are scaled by that
    /// median, so a link that closes a full circle still counts while all of its correspondences are far off.
    double add_link(const Link& link) {
        const cv::Matx33d inverse = fit_.matrices[link.first].inv();
        const cv::Matx33d homography = fit_.matrices[link.second] * inverse;
        std::vector<cv::Matx33d> varied;
        std::vector<int> unknowns;
        for (int term = 0; term < count_; ++term) {
            varied.push_back(fit_.matrices[link.second] * perturbed(link.first, term).inv());
            varied.push_back(perturbed(link.second, term) * inverse);
            unknowns.insert(unknowns.end(), {link.first * count_ + term, link.second * count_ + term});
        }
        if (fit_.k1) unknowns.push_back(k1_index());

        const std::vector<RayPair> pairs = rays_of(link, 0), distorted = fit_.k1 ? rays_of(link, kK1Delta) : pairs;
        const double typical = std::max(median_residual(pairs, homography), kMinResidual);
        std::vector<cv::Vec2d> jacobian(unknowns.size());
        for (std::size_t k = 0; k < pairs.size(); ++k) {
            const cv::Vec2d residual = pairs[k].residual(homography);
            for (std::size_t i = 0; i < varied.size(); ++i) {
                jacobian[i] = (pairs[k].residual(varied[i]) - residual) / kTermDelta;
            }
            if (fit_.k1) jacobian.back() = (distorted[k].residual(homography) - residual) / kK1Delta;
            const double cauchy = 1 / (1 + residual.dot(residual) / (4 * typical * typical));
            for (std::size_t i = 0; i < unknowns.size(); ++i) {
                const cv::Vec2d weighted = cauchy * jacobian[i];
                double* row = normal_[unknowns[i]];
                for (std::size_t j = 0; j < unknowns.size(); ++j) row[unknowns[j]] += weighted.dot(jacobian[j]);
                descent_(unknowns[i]) -= weighted.dot(residual);
            }
        }
        return typical;
    }

    /// Adds a zero-mean prior on one unknown. Its weight grows with the residual, so accurate correspondences override
    /// it.
    void add_prior(int unknown, double value, double deviation) {
        const double weight = std::pow(fit_.residual / deviation, 2);
        normal_(unknown, unknown) += weight;
        descent_(unknown) -= weight * value;
    }

    void linearise() {
        for (int photo = 0; photo < fit_.terms.rows; ++photo) {
            fit_.matrices[photo] = model_.matrix(photo, fit_.terms[photo]);
        }
        normal_ = cv::Mat1d::zeros(k1_index() + 1, k1_index() + 1);
        descent_ = cv::Mat1d::zeros(k1_index() + 1, 1);
        fit_.residual = 0;
        for (const Link& link : links_) fit_.residual += add_link(link) / double(links_.size());
        for (int photo = 0; photo < fit_.terms.rows; ++photo) {
            // The prior widens for a camera that the correspondences have already moved far, or it would hold back that
            // camera's weakly constrained terms.
            const double moved = cv::norm(fit_.terms.row(photo));
            for (int term = 0; term < count_; ++term) {
                add_prior(photo * count_ + term, fit_.terms(photo, term), model_.deviations[term] + moved);
            }
        }
        add_prior(k1_index(), fit_.k1.value_or(0), kK1Sigma);
    }

    /// Takes one Gauss-Newton step. Returns false instead if the expected gain is below the noise.
    bool advance() {
        cv::Mat1d step;
        if (!cv::solve(normal_, descent_, step, cv::DECOMP_CHOLESKY)) return false;
        if (!(step.dot(descent_) > 0.1 * fit_.residual * fit_.residual)) return false;
        step *= std::min(1.0, kMaxStep / cv::norm(step, cv::NORM_INF));
        fit_.terms += step.rowRange(0, k1_index()).reshape(1, fit_.terms.rows);
        if (fit_.k1) fit_.k1 = std::clamp(*fit_.k1 + step(k1_index()), -kMaxK1, kMaxK1);
        return true;
    }

    const CameraModel& model_;
    std::span<const Intrinsics> intrinsics_;
    std::span<const Link> links_;
    int count_;  ///< The number of terms of each camera.
    CameraFit fit_;
    cv::Mat1d normal_;
    cv::Mat1d descent_;
};

/// A distortion is accepted if it leaves less than this share of the residual. Parallax alone seldom gains as much.
constexpr double kMaxResidualRatio = 0.75;
constexpr double kMinK1 = 0.003;
/// These two thresholds are in multiples of a correspondence's error. A photo's diagonal is about 3000 such units.
constexpr double kMaxRotationResidual = 15;
constexpr double kMaxLoopResidual = 600;
/// The standard deviations of the priors: in radians, in the logarithm of the focal length, and in the entries of a
/// homography.
constexpr double kRotationSigma = 1;
constexpr double kLogFocalSigma = 0.5;
constexpr double kHomographySigma = 0.004;

struct Pose {
    cv::Matx33d rotation = cv::Matx33d::eye();
    double focal = 1;

    cv::Matx33d matrix() const { return cv::Matx33d::diag({focal, focal, 1}) * rotation; }
    cv::Vec3d direction(const cv::Vec3d& ray) const { return cv::normalize(cv::Vec3d(ray[0], ray[1], focal)); }
};

/// Returns the root of the summed squared distances of one side's rays from their mean.
double spread(std::span<const RayPair> pairs, cv::Vec3d RayPair::*side) {
    cv::Vec3d sum;
    double squares = 0;
    for (const RayPair& pair : pairs) {
        sum += pair.*side;
        squares += (pair.*side).dot(pair.*side);
    }
    return std::sqrt(std::max(squares - sum.dot(sum) / double(pairs.size()), 1e-12));
}

/// Returns the pose that best aligns a photo's rays with those of an already placed photo (Kabsch's algorithm).
Pose relative_pose(const Pose& placed, std::span<const RayPair> pairs, bool placed_is_first) {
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

/// Returns initial poses. It chains the tree's links at focal lengths from very wide to very long, and keeps the best
/// fit.
std::vector<Pose> initial_poses(std::span<const Intrinsics> intrinsics, std::span<const Link> links,
                                const SpanningTree& tree) {
    constexpr int kTrials = 12;
    std::vector<std::vector<RayPair>> rays;
    for (const int index : tree.links) {
        rays.push_back(ray_pairs(links[index], intrinsics[links[index].first], intrinsics[links[index].second]));
    }
    std::vector<Pose> best, poses(intrinsics.size());
    double least = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
        poses[tree.photos.front()].focal = 0.5 * std::pow(1.5, trial);
        double residuals = 0;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const Link& link = links[tree.links[i]];
            const int child = tree.photos[i + 1];
            poses[child] = relative_pose(poses[link.other(child)], rays[i], child == link.second);
            residuals += median_residual(rays[i], poses[link.second].matrix() * poses[link.first].matrix().inv());
        }
        if (best.empty() || residuals < least) std::tie(best, least) = std::tie(poses, residuals);
    }
    return best;
}

/// The result of both fits. The root's rotation and plane stay fixed, which defines the scene's frame.
struct Solution {
    std::vector<Pose> poses;
    double rotation_residual;
    CameraFit homographies;
};

Solution solve(std::vector<Pose> poses, int root, std::span<const Intrinsics> intrinsics, std::span<const Link> links,
               std::optional<double> k1) {
    const auto rotated = [&](int photo, const double* terms) {
        const Pose& start = poses[photo];
        const cv::Vec3d rotation = photo == root ? cv::Vec3d() : cv::Vec3d(terms);
        return Pose{cv::Affine3d(rotation).rotation() * start.rotation, start.focal * std::exp(terms[3])};
    };
    const auto rotated_matrix = [&](int photo, const double* terms) { return rotated(photo, terms).matrix(); };
    const CameraFit rigid =
        GaussNewton({{kRotationSigma, kRotationSigma, kRotationSigma, kLogFocalSigma}, rotated_matrix}, intrinsics,
                    links, k1)
            .run();
    for (int photo = 0; photo < rigid.terms.rows; ++photo) {
        poses[photo] = rotated(photo, rigid.terms[photo]);
    }

    constexpr int kEntries = 8;
    const auto departed = [&](int photo, const double* terms) {
        cv::Matx33d departure = cv::Matx33d::eye();
        for (int i = 0; i < kEntries && photo != root; ++i) departure.val[i] += terms[i];
        return departure * rigid.matrices[photo];
    };
    return {poses, rigid.residual,
            GaussNewton({std::vector(kEntries, kHomographySigma), departed}, intrinsics, links, rigid.k1).run()};
}

/// Returns the tree's links, and those other links that roughly agree with a fit to the tree alone. Links that disagree
/// come from repeated patterns.
std::vector<Link> consistent_links(const std::vector<Pose>& poses, std::span<const Intrinsics> intrinsics,
                                   std::span<const Link> links, const SpanningTree& tree) {
    std::vector<Link> kept, others;
    for (int index = 0; index < std::ssize(links); ++index) {
        if (std::ranges::count(tree.photos, links[index].first) == 0) continue;
        (std::ranges::count(tree.links, index) > 0 ? kept : others).push_back(links[index]);
    }
    if (others.empty()) return kept;
    const CameraFit fit = solve(poses, tree.photos.front(), intrinsics, kept, {}).homographies;
    std::ranges::copy_if(others, std::back_inserter(kept), [&](const Link& link) {
        return median_residual(ray_pairs(link, intrinsics[link.first], intrinsics[link.second]),
                               fit.matrices[link.second] * fit.matrices[link.first].inv()) < kMaxLoopResidual;
    });
    return kept;
}

}  // namespace

Bundle adjust_bundle(std::span<const Intrinsics> intrinsics, std::span<const Link> links, const SpanningTree& tree,
                     bool find_distortion) {
    const int root = tree.photos.front();
    const std::vector<Pose> start = initial_poses(intrinsics, links, tree);
    Bundle bundle{{}, consistent_links(start, intrinsics, links, tree)};

    std::vector<Intrinsics> lenses(intrinsics.begin(), intrinsics.end());
    if (find_distortion) std::ranges::transform(intrinsics, lenses.begin(), [](auto& own) { return with_k1(own, 0); });
    Solution best = solve(start, root, lenses, bundle.links, {});
    if (find_distortion) {
        Solution distorted = solve(best.poses, root, lenses, bundle.links, intrinsics[root].lens().distortion.k1);
        const double k1 = *distorted.homographies.k1;
        if (distorted.homographies.residual < kMaxResidualRatio * best.homographies.residual && std::abs(k1) > kMinK1) {
            best = std::move(distorted);
            for (Intrinsics& own : lenses) own = with_k1(own, k1);
        }
    }

    bundle.pure_rotation = best.rotation_residual < kMaxRotationResidual;
    for (std::size_t photo = 0; photo < lenses.size(); ++photo) {
        CameraParams camera{lenses[photo], {}, float(best.poses[photo].focal)};
        const cv::Matx33f matrix = best.homographies.matrices[photo];
        for (int i = 0; i < 9; ++i) camera.direction_to_ray.m[i / 3][i % 3] = matrix.val[i];
        bundle.cameras.push_back(camera);
    }
    return bundle;
}

}  // namespace midview::stitching
