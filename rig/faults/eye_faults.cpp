#include "rig/faults/eye_faults.hpp"

#include <opencv2/imgproc.hpp>

#include "rig/colour/colour_match.hpp"

namespace midview {
namespace {

/// A picture is reduced to this many cells, which keeps its broad shapes and averages out noise.
const cv::Size kCells(48, 24);
constexpr int kClippedLevel = 250;
/// A picture whose cells deviate by fewer levels than this shows too little to be judged.
constexpr double kLeastContrast = 8;
constexpr double kMostCorrelationIfUnrelated = 0.6;

struct Tones {
    explicit Tones(ImageView<const Grey> thumbnail) {
        cv::Mat_<float> levels(thumbnail.height, thumbnail.width);
        for (int y = 0; y < thumbnail.height; ++y) std::copy_n(thumbnail.row(y), thumbnail.width, levels[y]);
        mean = cv::mean(levels)[0];
        clipped = cv::countNonZero(levels >= kClippedLevel) / double(levels.total());
        cv::resize(levels, shapes, kCells, 0, 0, cv::INTER_AREA);
        // Each row loses its mean, because a sky above the ground is common to unrelated scenes.
        for (int y = 0; y < shapes.rows; ++y) shapes.row(y) -= cv::mean(shapes.row(y));
        contrast = cv::norm(shapes) / std::sqrt(shapes.total());
    }

    double mean;
    double clipped;  ///< A share of the pixels.
    cv::Mat shapes;
    double contrast;
};

/// Returns the highest normalised cross-correlation at any disparity up to a quarter of the width.
double best_correlation(const cv::Mat& left, const cv::Mat& right) {
    double best = -1;
    for (int shift = -kCells.width / 4; shift <= kCells.width / 4; ++shift) {
        const auto overlap = [](int by) { return cv::Range(std::max(by, 0), kCells.width + std::min(by, 0)); };
        const cv::Mat a = left.colRange(overlap(shift)), b = right.colRange(overlap(-shift));
        best = std::max(best, a.dot(b) / (cv::norm(a) * cv::norm(b) + 1));
    }
    return best;
}

}  // namespace

EyeFaults find_eye_faults(const GreyPair& thumbnails, bool matched) {
    if (thumbnails.size().width < kCells.width || thumbnails.size().height < kCells.height) return {};
    const Tones eyes[] = {Tones(thumbnails.left), Tones(thumbnails.right)};
    for (const Side side : kSides) {
        const Tones &own = eyes[int(side)], &other = eyes[int(opposite(side))];
        if (own.clipped >= other.clipped + 0.2 && own.mean >= 1.25 * other.mean && other.contrast >= kLeastContrast) {
            return {.blown_out = side};
        }
        if (!matched && other.contrast >= kLeastContrast && own.contrast < other.contrast / 6) {
            return {.blank = side};
        }
        if (matched && other.mean > kMostColourGain * own.mean) return {.underexposed = side};
    }
    const bool unrelated = !matched && std::min(eyes[0].contrast, eyes[1].contrast) >= kLeastContrast &&
                           best_correlation(eyes[0].shapes, eyes[1].shapes) <= kMostCorrelationIfUnrelated;
    return {.unrelated = unrelated};
}

}  // namespace midview
