// Gaussian mixtures of colour and depth, one for the subject and one for its background, and the stages that fit them.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/image.hpp"
#include "core/portable.hpp"

namespace midview::cutting {

/// A pixel's red, green, blue and depth. Without a second eye, depth is 0 everywhere and so has no effect.
struct alignas(4) Feature {
    static constexpr int kLength = 4;
    std::uint8_t at[kLength];
};

inline constexpr int kComponents = 6;  ///< The number of Gaussians in each mixture.
inline constexpr int kAllComponents = 2 * kComponents;

/// The index of a pixel's component. The background's components come first, followed by the subject's.
using Label = std::uint8_t;

MIDVIEW_HD int first_of_mixture(int component) {
    return component < kComponents ? 0 : kComponents;
}

/// The sums of the outer products of features with a 1 appended, of which only the lower triangle is used. They are
/// integers, so the order of the additions does not matter.
struct Moments {
    static constexpr int kSide = Feature::kLength + 1;
    static constexpr int kCount = Feature::kLength;
    std::int64_t sum[kSide][kSide];

    MIDVIEW_HD double count() const { return double(sum[kCount][kCount]); }
    MIDVIEW_HD double mean(int i) const { return double(sum[kCount][i]) / count(); }
    MIDVIEW_HD double covariance(int i, int j) const {
        return double(i < j ? sum[j][i] : sum[i][j]) / count() - mean(i) * mean(j);
    }
};

struct Gaussian {
    float mean[Feature::kLength];
    float whitening[Feature::kLength][Feature::kLength];  ///< The inverse of the covariance's Cholesky factor.
    float min_cost;                                       ///< The cost at the mean.
    float axis[Feature::kLength];                         ///< The covariance's principal axis.
    float variance;                                       ///< The variance along that axis.

    /// Returns the negative logarithm of the component's weight times its density, up to a constant.
    MIDVIEW_HD float cost(Feature feature) const {
        float squares = 0;
        MIDVIEW_UNROLL
        for (int i = 0; i < Feature::kLength; ++i) {
            float whitened = 0;
            MIDVIEW_UNROLL
            for (int j = 0; j <= i; ++j) whitened += whitening[i][j] * (float(feature.at[j]) - mean[j]);
            squares += whitened * whitened;
        }
        return min_cost + squares / 2;
    }
};

struct Likeliest {
    int component;
    float cost;
};

/// Returns the cheapest component for `feature` in the mixture that starts at component `first`.
MIDVIEW_HD Likeliest likeliest(const Gaussian* gaussians, int first, Feature feature) {
    Likeliest best{first, gaussians[first].cost(feature)};
    for (int component = first + 1; component < first + kComponents; ++component) {
        const float cost = gaussians[component].cost(feature);
        if (cost < best.cost) best = {component, cost};
    }
    return best;
}

/// Accumulates the components' moments. Each thread sums one component over kRows pixels of one column, so that few
/// atomic additions are needed.
struct SumMoments {
    static constexpr int kRows = 64;

    ImageView<const Feature> features;
    ImageView<const Label> labels;
    Moments* moments;

    static Size calls(Size size) { return {size.width, ceil_div(size.height, kRows) * kAllComponents}; }

    MIDVIEW_HD void operator()(int x, int piece) const {
        const int component = piece % kAllComponents;
        const int top = piece / kAllComponents * kRows;
        int sum[Moments::kSide][Moments::kSide] = {};
        for (int y = top; y < top + kRows && y < labels.height; ++y) {
            if (labels(x, y) != component) continue;
            const Feature feature = features(x, y);
            const int values[] = {feature.at[0], feature.at[1], feature.at[2], feature.at[3], 1};
            MIDVIEW_UNROLL
            for (int i = 0; i < Moments::kSide; ++i) {
                MIDVIEW_UNROLL
                for (int j = 0; j <= i; ++j) sum[i][j] += values[i] * values[j];
            }
        }
        if (sum[Moments::kCount][Moments::kCount] == 0) return;
        MIDVIEW_UNROLL
        for (int i = 0; i < Moments::kSide; ++i) {
            MIDVIEW_UNROLL
            for (int j = 0; j <= i; ++j) atomic_add(moments[component].sum[i][j], sum[i][j]);
        }
    }
};

/// Fits the Gaussians to their moments, with one thread for each component.
struct FitGaussians {
    static constexpr int kLength = Feature::kLength;

    const Moments* moments;
    Gaussian* gaussians;

    /// Sets the whitening matrix, and returns the logarithm of the Cholesky factor's determinant.
    MIDVIEW_HD static double whiten(const Moments& of, Gaussian& gaussian) {
        // A floor under the variances keeps a flat colour, or a depth that is slightly off, from being decisive.
        constexpr double kMinVariance[kLength] = {2, 2, 2, 25};
        double factor[kLength][kLength];
        double determinant = 1;
        for (int i = 0; i < kLength; ++i) {
            for (int j = 0; j <= i; ++j) {
                double rest = of.covariance(i, j);
                for (int k = 0; k < j; ++k) rest -= factor[i][k] * factor[j][k];
                factor[i][j] = i == j ? sqrt(rest + kMinVariance[i]) : rest / factor[j][j];
            }
            determinant *= factor[i][i];
            for (int j = 0; j <= i; ++j) {
                double rest = i == j ? 1 : 0;
                for (int k = j; k < i; ++k) rest -= factor[i][k] * gaussian.whitening[k][j];
                gaussian.whitening[i][j] = float(rest / factor[i][i]);
            }
        }
        return log(determinant);
    }

    /// Sets the principal axis and its variance, by power iteration.
    MIDVIEW_HD static void find_axis(const Moments& of, Gaussian& gaussian) {
        float covariance[kLength][kLength];
        for (int i = 0; i < kLength; ++i) {
            gaussian.axis[i] = 1 / float(i + 2);
            for (int j = 0; j < kLength; ++j) covariance[i][j] = float(of.covariance(i, j));
        }
        for (int round = 0; round < 8; ++round) {
            float next[kLength] = {};
            float squares = 1e-12f;
            for (int i = 0; i < kLength; ++i) {
                for (int j = 0; j < kLength; ++j) next[i] += covariance[i][j] * gaussian.axis[j];
                squares += next[i] * next[i];
            }
            gaussian.variance = sqrtf(squares);
            for (int i = 0; i < kLength; ++i) gaussian.axis[i] = next[i] / gaussian.variance;
        }
    }

    MIDVIEW_HD void operator()(int component) const {
        constexpr float kCostIfEmpty = 1e6f;
        const Moments own = moments[component];
        Gaussian gaussian{};
        gaussian.min_cost = kCostIfEmpty;
        if (own.count() > 0) {
            double pixels = 0;
            for (int other = 0; other < kComponents; ++other)
                pixels += moments[first_of_mixture(component) + other].count();
            for (int i = 0; i < kLength; ++i) gaussian.mean[i] = float(own.mean(i));
            gaussian.min_cost = float(whiten(own, gaussian) - log(own.count() / pixels));
            find_axis(own, gaussian);
        }
        gaussians[component] = gaussian;
    }
};

/// Splits each mixture's widest component across its principal axis (Orchard and Bouman). Unlike k-means, this
/// initialisation needs no random numbers.
struct SplitWidest {
    ImageView<const Feature> features;
    const Gaussian* gaussians;
    int count;  ///< The number of components that each mixture has so far.
    ImageView<Label> labels;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int first = first_of_mixture(labels(x, y));
        int widest = first;
        for (int other = first + 1; other < first + count; ++other) {
            if (gaussians[other].variance > gaussians[widest].variance) widest = other;
        }
        if (labels(x, y) != widest) return;
        float along = 0;
        for (int i = 0; i < Feature::kLength; ++i) {
            along += gaussians[widest].axis[i] * (float(features(x, y).at[i]) - gaussians[widest].mean[i]);
        }
        if (along > 0) labels(x, y) = Label(first + count);
    }
};

/// Assigns each pixel to the likeliest component of the mixture that it already belongs to.
struct AssignComponents {
    ImageView<const Feature> features;
    const Gaussian* gaussians;
    ImageView<Label> labels;

    MIDVIEW_HD void operator()(int x, int y) const {
        labels(x, y) = Label(likeliest(gaussians, first_of_mixture(labels(x, y)), features(x, y)).component);
    }
};

}  // namespace midview::cutting
