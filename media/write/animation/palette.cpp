#include "media/write/animation/palette.hpp"

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace midview {
namespace {

constexpr int kBayerBits = 3;
constexpr int kBayerCells = 1 << 2 * kBayerBits;
constexpr int kMixBits = 7;
/// A palette whose RMS error is below this many levels (40 dB) gains nothing visible from more entries.
constexpr double kUnseenError = 2.55;
/// How much the variance of a mix's pattern counts beside the error of its mean. More gives less grain and more bands.
constexpr float kGrainWeight = 0.2f;

/// Returns the entry of the Bayer matrix: the bits of x ^ y and of y, interleaved and reversed.
int bayer_threshold(int x, int y) {
    int threshold = 0;
    for (int bit = 0; bit < kBayerBits; ++bit) threshold = threshold << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    return threshold;
}

glm::vec3 to_vector(Rgb colour) {
    return {colour.r, colour.g, colour.b};
}

float squared_length(glm::vec3 vector) {
    return glm::dot(vector, vector);
}

}  // namespace

std::vector<Rgb> choose_palette(std::span<const Rgb> samples, int count) {
    constexpr int kIterations = 12;
    std::vector<Rgb> palette;
    std::set<int> seen;
    for (const Rgb colour : samples) {
        if (seen.insert(colour.r << 16 | colour.g << 8 | colour.b).second) palette.push_back(colour);
        if (std::ssize(palette) > count) break;
    }
    if (std::ssize(palette) <= count) return palette;

    cv::Mat points, labels, centres;
    cv::Mat(int(samples.size()), 3, CV_8U, const_cast<Rgb*>(samples.data())).convertTo(points, CV_32F);
    cv::theRNG() = cv::RNG();  // The same clip gets the same palette every time.
    for (const int tried : {std::max(count / 4, 1), std::max(count / 2, 1), count}) {
        const double squared_error = cv::kmeans(points, tried, labels, {cv::TermCriteria::COUNT, kIterations, 0}, 1,
                                                cv::KMEANS_PP_CENTERS, centres);
        if (squared_error <= kUnseenError * kUnseenError * double(points.total())) break;
    }
    palette.resize(centres.rows);
    centres.convertTo(cv::Mat(centres.rows, 3, CV_8U, palette.data()), CV_8U);
    return palette;
}

Ditherer::Ditherer(std::vector<Rgb> palette, int first_index)
    : palette_(std::move(palette)), first_index_(first_index), mixes_(1 << 3 * kMixBits) {}

void Ditherer::dither(ImageView<const Rgb> picture, ImageView<std::uint8_t> indices) {
    constexpr int kDropped = 8 - kMixBits;
    for (int y = 0; y < picture.height; ++y) {
        for (int x = 0; x < picture.width; ++x) {
            const Rgb colour = picture(x, y);
            Mix& mix =
                mixes_[(colour.r >> kDropped << kMixBits | colour.g >> kDropped) << kMixBits | colour.b >> kDropped];
            if (!mix.known) mix = mix_for(colour);
            indices(x, y) = std::uint8_t(first_index_ + (bayer_threshold(x, y) < mix.share ? mix.other : mix.nearest));
        }
    }
}

Ditherer::Mix Ditherer::mix_for(Rgb colour) const {
    const glm::vec3 wanted = to_vector(colour);
    const auto nearest =
        std::ranges::min_element(palette_, {}, [&](Rgb entry) { return squared_length(to_vector(entry) - wanted); });
    const glm::vec3 error = wanted - to_vector(*nearest);

    Mix best{.nearest = std::uint8_t(nearest - palette_.begin()), .known = true};
    float least_cost = squared_length(error);
    for (std::size_t index = 0; index < palette_.size(); ++index) {
        const glm::vec3 step = to_vector(palette_[index]) - to_vector(*nearest);
        const float along = glm::dot(error, step);
        if (along <= 0) continue;
        const float share = along / squared_length(step);
        const float cost = squared_length(error - share * step) + kGrainWeight * (1 - share) * along;
        if (cost >= least_cost) continue;
        least_cost = cost;
        best.other = std::uint8_t(index);
        best.share = std::uint8_t(std::lround(share * kBayerCells));
    }
    return best;
}

}  // namespace midview
