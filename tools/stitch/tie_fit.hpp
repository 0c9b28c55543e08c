// Robust least squares over the ties, for any way of describing the cameras by numbers.
#pragma once

#include <functional>
#include <opencv2/core.hpp>
#include <optional>

#include "tools/stitch/link.hpp"
#include "tools/stitch/optics.hpp"

namespace midview::stitching {

/// A tie with the lenses taken out.
struct RayPair {
    cv::Vec3d first;
    cv::Vec3d second;
    double weight;  ///< Turns a difference from the second ray into multiples of the tie's error.

    cv::Vec2d residual(const cv::Matx33d& first_to_second) const;
};

Optics with_k1(const Optics& optics, double k1);
std::vector<RayPair> ray_pairs(const Link& link, const Optics& first, const Optics& second);
double median_residual(std::span<const RayPair> pairs, const cv::Matx33d& first_to_second);

/// Each camera has the same few terms, which start at 0.
struct CameraModel {
    /// How far from 0 each term is expected to lie. That decides only what the ties leave open.
    std::vector<double> deviations;
    /// From the scene's directions to the photograph's rays.
    std::function<cv::Matx33d(int photograph, const double* terms)> matrix;
};

struct TieFit {
    cv::Mat1d terms;  ///< A row for each photograph.
    std::vector<cv::Matx33d> matrices;
    std::optional<double> k1;
    double residual = 0;  ///< A typical one.
};

/// By Gauss-Newton steps. Given a `k1` to start from, that is fitted too, as one for all lenses.
TieFit fit_ties(const CameraModel& model, std::span<const Optics> optics, std::span<const Link> links,
                std::optional<double> k1);

}  // namespace midview::stitching
