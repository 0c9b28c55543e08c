#include "tools/stitch/tie_fit.hpp"

#include <algorithm>

namespace midview::stitching {
namespace {

constexpr int kMostSteps = 20;
/// Of any term in one step, which keeps a poor start from throwing the cameras about.
constexpr double kLongestStep = 0.3;
constexpr double kUsualK1 = 0.05;
constexpr double kLargestK1 = 0.25;
/// Derivatives are differences over these. Lenses compute in floats, and so need the wider one.
constexpr double kTermNudge = 1e-6;
constexpr double kK1Nudge = 1e-3;
/// Keeps the weights finite for photographs that agree exactly.
constexpr double kLeastResidual = 0.01;

class GaussNewton {
public:
    GaussNewton(const CameraModel& model, std::span<const Optics> optics, std::span<const Link> links,
                std::optional<double> k1)
        : model_(model),
          optics_(optics),
          links_(links),
          count_(int(model.deviations.size())),
          fit_{cv::Mat1d::zeros(int(optics.size()), count_), std::vector<cv::Matx33d>(optics.size()), k1} {}

    TieFit run() {
        linearise();
        for (int step = 0; step < kMostSteps && advance(); ++step) linearise();
        return fit_;
    }

private:
    /// The unknowns are each photograph's terms, and then k1.
    int k1_index() const { return fit_.terms.rows * count_; }

    std::vector<RayPair> rays_of(const Link& link, double nudge) const {
        const auto optics = [&](int photograph) {
            return fit_.k1 ? with_k1(optics_[photograph], *fit_.k1 + nudge) : optics_[photograph];
        };
        return ray_pairs(link, optics(link.first), optics(link.second));
    }

    cv::Matx33d nudged(int photograph, int term) const {
        std::vector<double> terms(fit_.terms[photograph], fit_.terms[photograph] + count_);
        terms[term] += kTermNudge;
        return model_.matrix(photograph, terms.data());
    }

    /// Returns the link's typical residual. A tie is an outlier only beside the others of its own link, so that one
    /// which closes a circle still pulls while all of it is far off.
    double add_link(const Link& link) {
        const cv::Matx33d back = fit_.matrices[link.first].inv();
        const cv::Matx33d across = fit_.matrices[link.second] * back;
        std::vector<cv::Matx33d> varied;
        std::vector<int> unknowns;
        for (int term = 0; term < count_; ++term) {
            varied.push_back(fit_.matrices[link.second] * nudged(link.first, term).inv());
            varied.push_back(nudged(link.second, term) * back);
            unknowns.insert(unknowns.end(), {link.first * count_ + term, link.second * count_ + term});
        }
        if (fit_.k1) unknowns.push_back(k1_index());

        const std::vector<RayPair> pairs = rays_of(link, 0), bent = fit_.k1 ? rays_of(link, kK1Nudge) : pairs;
        const double typical = std::max(median_residual(pairs, across), kLeastResidual);
        std::vector<cv::Vec2d> slopes(unknowns.size());
        for (std::size_t tie = 0; tie < pairs.size(); ++tie) {
            const cv::Vec2d residual = pairs[tie].residual(across);
            for (std::size_t i = 0; i < varied.size(); ++i) {
                slopes[i] = (pairs[tie].residual(varied[i]) - residual) / kTermNudge;
            }
            if (fit_.k1) slopes.back() = (bent[tie].residual(across) - residual) / kK1Nudge;
            const double cauchy = 1 / (1 + residual.dot(residual) / (4 * typical * typical));
            for (std::size_t i = 0; i < unknowns.size(); ++i) {
                const cv::Vec2d weighted = cauchy * slopes[i];
                double* row = normal_[unknowns[i]];
                for (std::size_t j = 0; j < unknowns.size(); ++j) row[unknowns[j]] += weighted.dot(slopes[j]);
                descent_(unknowns[i]) -= weighted.dot(residual);
            }
        }
        return typical;
    }

    /// It weighs as much as the ties are noisy, so good ties overrule it.
    void expect_zero(int unknown, double value, double deviation) {
        const double weight = std::pow(fit_.residual / deviation, 2);
        normal_(unknown, unknown) += weight;
        descent_(unknown) -= weight * value;
    }

    void linearise() {
        for (int photograph = 0; photograph < fit_.terms.rows; ++photograph) {
            fit_.matrices[photograph] = model_.matrix(photograph, fit_.terms[photograph]);
        }
        normal_ = cv::Mat1d::zeros(k1_index() + 1, k1_index() + 1);
        descent_ = cv::Mat1d::zeros(k1_index() + 1, 1);
        fit_.residual = 0;
        for (const Link& link : links_) fit_.residual += add_link(link) / double(links_.size());
        for (int photograph = 0; photograph < fit_.terms.rows; ++photograph) {
            // A camera whose ties have overruled the expectation is not held to it in what they say less about.
            const double strayed = cv::norm(fit_.terms.row(photograph));
            for (int term = 0; term < count_; ++term) {
                expect_zero(photograph * count_ + term, fit_.terms(photograph, term),
                            model_.deviations[term] + strayed);
            }
        }
        expect_zero(k1_index(), fit_.k1.value_or(0), kUsualK1);
    }

    /// False if no step is left that would gain more than noise.
    bool advance() {
        cv::Mat1d step;
        if (!cv::solve(normal_, descent_, step, cv::DECOMP_CHOLESKY)) return false;
        if (!(step.dot(descent_) > 0.1 * fit_.residual * fit_.residual)) return false;
        step *= std::min(1.0, kLongestStep / cv::norm(step, cv::NORM_INF));
        fit_.terms += step.rowRange(0, k1_index()).reshape(1, fit_.terms.rows);
        if (fit_.k1) fit_.k1 = std::clamp(*fit_.k1 + step(k1_index()), -kLargestK1, kLargestK1);
        return true;
    }

    const CameraModel& model_;
    std::span<const Optics> optics_;
    std::span<const Link> links_;
    int count_;  ///< Of a camera's terms.
    TieFit fit_;
    cv::Mat1d normal_;
    cv::Mat1d descent_;
};

}  // namespace

cv::Vec2d RayPair::residual(const cv::Matx33d& first_to_second) const {
    const cv::Vec3d ray = first_to_second * first;
    // One that lands behind the camera is far off, and must not pass for its opposite.
    const double scale = 1 / std::max(ray[2], 1e-3 * (std::abs(ray[0]) + std::abs(ray[1]) - ray[2]));
    return {weight * (ray[0] * scale - second[0]), weight * (ray[1] * scale - second[1])};
}

Optics with_k1(const Optics& optics, double k1) {
    Lens lens = optics.lens();
    lens.distortion.k1 = float(k1);
    return {lens, optics.size()};
}

std::vector<RayPair> ray_pairs(const Link& link, const Optics& first, const Optics& second) {
    std::vector<RayPair> pairs;
    pairs.reserve(link.overlap.ties.size());
    for (const Tie& tie : link.overlap.ties) {
        const Direction a = first.ray_of(tie.first), b = second.ray_of(tie.second);
        // Residuals count in pixels, or a distortion could lessen them just by drawing all rays together.
        const Lens& lens = second.lens();
        const double stretch = 1 + 2 * double(lens.distortion.k1) * (b.x * b.x + b.y * b.y);
        pairs.push_back({{a.x, a.y, 1}, {b.x, b.y, 1}, std::max(stretch, 0.3) * lens.focal.x / tie.error});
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

TieFit fit_ties(const CameraModel& model, std::span<const Optics> optics, std::span<const Link> links,
                std::optional<double> k1) {
    return GaussNewton(model, optics, links, k1).run();
}

}  // namespace midview::stitching
