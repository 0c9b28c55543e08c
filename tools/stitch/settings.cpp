#include "tools/stitch/settings.hpp"

#include "core/error.hpp"

namespace midview {
namespace {

std::optional<Distortion> parse_distortion(std::string_view text) {
    constexpr Limits kCoefficient{-0.3, 0.3};
    if (text == "auto") return {};
    const std::vector<std::string_view> terms = split(text, ',');
    if (terms.empty() || terms.size() > 2) throw UsageError("'{}' is not auto, K1 or K1,K2", text);
    return Distortion{.k1 = float(parse_real(terms[0], kCoefficient)),
                      .k2 = terms.size() == 2 ? float(parse_real(terms[1], kCoefficient)) : 0};
}

}  // namespace

void StitchSettings::declare(Parameters& parameters) {
    parameters.group("Stitching");
    parameters.choice<Projection>(
        "projection", projection,
        {{"auto", Projection::automatic}, {"planar", Projection::planar}, {"cylindrical", Projection::cylindrical}},
        "A plane keeps lines straight, and a cylinder holds a wide sweep");
    parameters.number("scale", scale, {0.05, 4}, "", "The panorama's resolution, relative to the middle photograph's");
    parameters.flag("match-exposure", match_exposure, "Even out brightness and colour between the photographs");
    parameters.custom(
        "distortion", "auto|K1[,K2]",
        [this] { return distortion ? fmt::format("{},{}", distortion->k1, distortion->k2) : "auto"; },
        [this](std::string_view text) { distortion = parse_distortion(text); },
        "The lens's radial distortion, with radii in half diagonals; a barrel is negative");
}

}  // namespace midview
