#include "rig/alignment/alignment.hpp"

#include <numbers>

#include "rig/alignment/robust_fit.hpp"

namespace midview {
namespace {

constexpr float kDegree = std::numbers::pi_v<float> / 180;

float aspect(Size frame) {
    return float(frame.width) / float(frame.height);
}

}  // namespace

Alignment fit_alignment(const EyeMatches& matches, Size frame) {
    const Normalisation normalisation = Normalisation::of(frame);
    std::vector<Equation<kRowTerms>> equations;
    equations.reserve(matches.all.size());
    for (const EyeMatch& match : matches.all) equations.push_back(normalisation.equation(match.points));
    const auto [t, c, a_less_one, p, q] =
        RobustFit<kRowTerms>::refine(equations, matches.consensus.model, 2 * matches.tolerance, matches.tolerance / 3);
    const float a = 1 + a_less_one;
    return {(0 - t) / a * normalisation.unit, std::atan2(c, a) / kDegree, 100 * (1 / std::hypot(a, c) - 1), 100 * p,
            100 * q / aspect(frame)};
}

Homography aligning_map(const Alignment& alignment, Size frame) {
    const auto [centre, unit] = Normalisation::of(frame);
    const float a = std::cos(alignment.roll * kDegree) / (1 + alignment.zoom / 100);
    const float c = std::sin(alignment.roll * kDegree) / (1 + alignment.zoom / 100);
    const Homography centred{
        {{a, -c, c * alignment.offset},
         {c, a, -a * alignment.offset},
         {alignment.keystone_x / 100 / unit, alignment.keystone_y / 100 * aspect(frame) / unit, 1}}};
    return Homography::shift(centre.x, centre.y) * centred * Homography::shift(-centre.x, -centre.y);
}

float row_difference(const Alignment& a, const Alignment& b, Size frame) {
    const Homography first = aligning_map(a, frame);
    const Homography second = aligning_map(b, frame);
    constexpr std::array kPlaces{0.125f, 0.375f, 0.625f, 0.875f};
    float squares = 0;
    for (float down : kPlaces) {
        for (float across : kPlaces) {
            const Point point{across * float(frame.width), down * float(frame.height)};
            const float apart = first(point).y - second(point).y;
            squares += apart * apart;
        }
    }
    return std::sqrt(squares / float(kPlaces.size() * kPlaces.size()));
}

float harmless_row_difference(Size frame) {
    return std::max(0.4f, 0.1f * float(thumbnail_factor(frame)));
}

Alignment blend(const Alignment& from, const Alignment& to, float share) {
    Alignment mixed;
    for (float Alignment::*part : kAlignmentParts) mixed.*part = std::lerp(from.*part, to.*part, share);
    return mixed;
}

}  // namespace midview
