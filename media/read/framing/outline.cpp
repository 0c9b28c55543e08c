#include "media/read/framing/outline.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

namespace midview {
namespace {

using Kind = Projection::Kind;

/// The outline is sampled along this many rays from the centre. Coordinates run from -1 to 1 across the picture.
constexpr int kRays = 96;
constexpr int kBrightestOutside = 28;
/// How far a sample may lie from the outline, as a share of the radius.
constexpr double kTolerance = 0.015;

cv::Point2d direction_of(int ray) {
    const double angle = 2 * std::numbers::pi * ray / kRays;
    return {std::cos(angle), std::sin(angle)};
}

double distance_to_border(int ray) {
    const cv::Point2d direction = direction_of(ray);
    return 1 / std::max(std::abs(direction.x), std::abs(direction.y));
}

/// Returns how far the picture reaches along a ray. A lit speck outside it does not count.
double reach_of(ImageView<const Rgb> eye, int ray) {
    const double step = 1.0 / std::max(eye.width, eye.height);
    const auto is_lit = [&](double distance) {
        const cv::Point2d at = distance * direction_of(ray);
        const Rgb pixel = eye.clamped(int((at.x + 1) / 2 * eye.width), int((at.y + 1) / 2 * eye.height));
        return std::max({pixel.r, pixel.g, pixel.b}) > kBrightestOutside;
    };
    double reach = distance_to_border(ray);
    while (reach > 0 && !(is_lit(reach) && is_lit(reach - 4 * step) && is_lit(reach - 8 * step))) reach -= step;
    return reach;
}

/// An ellipse with level axes, which is what a circle becomes if the pixels are not square.
struct Ellipse {
    cv::Point2d centre;
    cv::Point2d radius;

    /// Fits x² + a y² + b x + c y + d = 0 by least squares.
    static Ellipse through(const std::vector<cv::Point2d>& points) {
        cv::Matx44d normal;
        cv::Vec4d right_side;
        for (const auto& [x, y] : points) {
            const cv::Vec4d terms(y * y, x, y, 1);
            normal += terms * terms.t();
            right_side -= x * x * terms;
        }
        const auto [a, b, c, d] = normal.solve(right_side).val;
        const double squared = b * b / 4 + c * c / (4 * a) - d;
        return {{-b / 2, -c / (2 * a)}, {std::sqrt(squared), std::sqrt(squared / a)}};
    }

    /// Returns a point's distance from the centre, in radii. It is NaN if the fit was no ellipse.
    double radii_to(cv::Point2d point) const {
        return std::hypot((point.x - centre.x) / radius.x, (point.y - centre.y) / radius.y);
    }
};

/// Returns the ellipse on which most of the points lie, if there is one. The rest must lie inside it, where the scene
/// itself is dark at the rim.
std::optional<Ellipse> fit_ellipse(const std::vector<cv::Point2d>& points) {
    const std::size_t count = points.size();
    if (count < kRays / 8) return std::nullopt;
    std::vector<cv::Point2d> most_inliers;
    for (const std::size_t stride : {count / 4, count / 6}) {
        for (std::size_t first = 0; first < count; ++first) {
            const auto point = [&](std::size_t index) { return points[(first + index * stride) % count]; };
            const Ellipse candidate = Ellipse::through({point(0), point(1), point(2), point(3)});
            std::vector<cv::Point2d> inliers = points;
            std::erase_if(inliers, [&](cv::Point2d p) { return !(std::abs(candidate.radii_to(p) - 1) < kTolerance); });
            const auto outside =
                std::ranges::count_if(points, [&](cv::Point2d p) { return candidate.radii_to(p) > 1 + kTolerance; });
            if (outside <= kRays / 16 && inliers.size() > most_inliers.size()) most_inliers = std::move(inliers);
        }
    }
    if (3 * most_inliers.size() < 2 * count) return std::nullopt;
    return Ellipse::through(most_inliers);
}

/// Returns whether the outline is large, the same in each quadrant, and much rounder than a slide's mount.
bool is_rounded_square(const std::vector<double>& reach) {
    constexpr int kQuarter = kRays / 4;
    std::vector<double> extents;  // From the horizontal to the vertical, as shares of the distance to the border.
    int symmetric = 0;
    for (int ray = 0; ray <= kQuarter; ++ray) {
        double mirrored[] = {reach[ray], reach[2 * kQuarter - ray], reach[2 * kQuarter + ray],
                             reach[(kRays - ray) % kRays]};
        std::ranges::sort(mirrored);
        symmetric += mirrored[3] - mirrored[1] < 2 * kTolerance;
        extents.push_back(mirrored[3] / distance_to_border(ray));
    }
    const double side = std::min(extents.front(), extents.back());
    const double corner = extents[kQuarter / 2];
    return 4 * symmetric >= 3 * kQuarter && side >= 0.75 && corner >= 0.55 && corner <= side - 0.1;
}

}  // namespace

Outline find_outline(ImageView<const Rgb> eye) {
    std::vector<double> reach;
    std::vector<cv::Point2d> edge;
    int dark_rays = 0;
    for (int ray = 0; ray < kRays; ++ray) {
        reach.push_back(reach_of(eye, ray));
        const bool meets_border = reach[ray] == distance_to_border(ray);
        if (meets_border && ray % (kRays / 4) == kRays / 8) return {Kind::flat};  // A corner is lit.
        if (!meets_border) edge.push_back(reach[ray] * direction_of(ray));
        dark_rays += reach[ray] < 0.6;
    }
    if (2 * dark_rays > kRays) return {};

    const std::optional<Ellipse> ellipse = fit_ellipse(edge);
    if (!ellipse) return {is_rounded_square(reach) ? Kind::equirectangular : Kind::flat};
    const auto [centre, radius] = *ellipse;
    // A pair of black bars fits an ellipse that is longer than any shape of pixel would make a circle, or has no
    // radius.
    if (!(radius.x <= 2.5 * radius.y && radius.y <= 2.5 * radius.x)) return {Kind::flat};
    // A smaller circle is an object or a spotlight, and a larger one is a lens's vignette.
    if (std::max(radius.x, radius.y) < 0.8 || std::min(radius.x, radius.y) > 1.15) return {Kind::flat};
    return {Kind::fisheye,
            {float(centre.x + 1) / 2, float(centre.y + 1) / 2, float(radius.x) / 2, float(radius.y) / 2}};
}

}  // namespace midview
