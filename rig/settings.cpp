#include "rig/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/prerequisites.hpp"

namespace midview {
namespace {

DisparityRange parse_range(std::string_view text) {
    const auto ends = split(text, ':');
    if (ends.size() != 2) throw UsageError("expected auto or MIN:MAX, such as -16:111");
    const Limits limits{-kMaxDisparity, kMaxDisparity};
    const DisparityRange range{parse_integer(ends[0], limits), parse_integer(ends[1], limits)};
    if (range.min > range.max) throw UsageError("MIN is above MAX; write the smaller one first");
    if (range.count() > kMaxDisparityCount) {
        throw UsageError("that is {} disparities, and the most is {}", range.count(), kMaxDisparityCount);
    }
    return range;
}

Alignment parse_alignment(std::string_view text) {
    if (text == "off") return {};
    const auto words = split(text, ':');
    if (words.empty() || words.size() > 5) {
        throw UsageError("expected auto, off or OFFSET[:ROLL[:ZOOM[:KEYSTONE_X[:KEYSTONE_Y]]]], such as 3.1:0.4");
    }
    const auto number = [&](std::size_t index, double most) {
        return index < words.size() ? float(parse_real(words[index], {-most, most})) : 0.0f;
    };
    return {number(0, kMaxEyeSide), number(1, 45), number(2, 50), number(3, 30), number(4, 30)};
}

ColourMatch parse_colour(std::string_view text) {
    if (text == "off") return {};
    const auto words = split(text, ':');
    if (words.size() != 3 && words.size() != 6) {
        throw UsageError(
            "expected auto, off, or gains for red, green and blue such as 1.1:1:0.95, then any three lifts");
    }
    ColourMatch colour;
    for (std::size_t channel = 0; channel < 3; ++channel) {
        colour.gain[channel] = float(parse_real(words[channel], {0.1, 10}));
        if (words.size() == 6) colour.lift[channel] = float(parse_real(words[channel + 3], {-255, 255}));
    }
    return colour;
}

Bars parse_bars(std::string_view text) {
    if (text == "off") return {};
    const auto words = split(text, ':');
    if (words.size() != 2 && words.size() != 4) {
        throw UsageError("expected auto, off or TOP:BOTTOM[:LEFT:RIGHT] in pixels, such as 138:138");
    }
    const auto side = [&](std::size_t index) {
        return index < words.size() ? parse_integer(words[index], {0, kMaxEyeSide}) : 0;
    };
    return {side(0), side(1), side(2), side(3)};
}

Look parse_look(std::string_view text) {
    const auto words = split(text, ',');
    if (words.empty() || words.size() > 3) throw UsageError("expected YAW[,PITCH[,FOV]] in degrees, such as 30,-10,90");
    Look look{.yaw = float(parse_real(words[0], Look::kYaw))};
    if (words.size() > 1) look.pitch = float(parse_real(words[1], Look::kPitch));
    if (words.size() > 2) look.field_of_view = float(parse_real(words[2], Look::kFieldOfView));
    return look;
}

std::vector<float> parse_positions(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == ',' || letter == '\n'; }, ' ');
    std::vector<float> positions;
    for (const std::string_view word : split(text, ' ')) {
        constexpr double kFarthest = 1e6;
        if (!word.empty()) positions.push_back(float(parse_real(word, {-kFarthest, kFarthest})));
    }
    const float least_gap = positions.empty() ? 0 : 1e-3f * std::abs(positions.back() - positions.front());
    if (std::ranges::adjacent_find(positions, [&](float a, float b) { return b - a <= least_gap; }) !=
        positions.end()) {
        throw UsageError("expected numbers that rise from left to right, with points for decimals, such as 0 6.5 20");
    }
    return positions;
}

std::vector<std::pair<std::string, std::optional<Flip>>> flip_choices() {
    std::vector<std::pair<std::string, std::optional<Flip>>> choices{{"auto", std::nullopt}, {"off", Flip{}}};
    for (const Side eye : kSides) {
        for (const Flip flip : {Flip{eye, true, false}, Flip{eye, false, true}, Flip{eye, true, true}}) {
            choices.emplace_back(option_text(flip), flip);
        }
    }
    return choices;
}

std::string exact_text(DisparityRange range) {
    return fmt::format("{}:{}", range.min, range.max);
}

std::string exact_text(const Alignment& a) {
    if (a == Alignment{}) return "off";
    return fmt::format("{}:{}:{}:{}:{}", a.offset, a.roll, a.zoom, a.keystone_x, a.keystone_y);
}

std::string exact_text(const ColourMatch& c) {
    if (c == ColourMatch{}) return "off";
    return fmt::format("{}:{}:{}:{}:{}:{}", c.gain[0], c.gain[1], c.gain[2], c.lift[0], c.lift[1], c.lift[2]);
}

std::string exact_text(const Bars& bars) {
    return bars == Bars{} ? "off" : fmt::format("{}:{}:{}:{}", bars.top, bars.bottom, bars.left, bars.right);
}

template <class T>
void declare_override(Parameters& parameters, std::string name, std::optional<T>& value, T (*parse)(std::string_view),
                      std::string form, std::string help) {
    parameters.custom(
        std::move(name), std::move(form), [&value] { return value ? exact_text(*value) : "auto"; },
        [&value, parse](std::string_view text) { value = text == "auto" ? std::nullopt : std::optional(parse(text)); },
        std::move(help));
}

}  // namespace

void RigSettings::declare(Parameters& parameters) {
    parameters.group("Rig");
    declare_override(parameters, "range", range, parse_range, "auto|MIN:MAX", "Disparities to search, in pixels");
    declare_override(
        parameters, "align", alignment, parse_alignment, "auto|off|OFFSET:ROLL:...",
        "The right eye's error: pixels low, degrees anticlockwise, then zoom and two keystones in per cent");
    declare_override(parameters, "colour-match", colour, parse_colour, "auto|off|R:G:B",
                     "Gains that give the right eye the left's colours; three more numbers lift its black");
    declare_override(parameters, "bars", bars, parse_bars, "auto|off|TOP:BOTTOM:LEFT:RIGHT",
                     "Black bars around each eye, in pixels");
    parameters.choice("flip", flip, flip_choices(), "Which eye is mirrored, upside down or turned by 180 degrees");
    parameters
        .custom(
            "look", "YAW,PITCH,FOV",
            [this] { return fmt::format("{},{},{}", look.yaw, look.pitch, look.field_of_view); },
            [this](std::string_view text) { look = parse_look(text); },
            "Where to look in VR180 or fisheye eyes: degrees right, degrees up, and the width of the view")
        .needs(prerequisite::kSphericalEyes);
    parameters.list("calibration", calibration, "FILE",
                    "The cameras' calibration: OpenCV, ROS, Kalibr, KITTI, Middlebury or ZED files");
    parameters
        .number("baseline", baseline, {0, 100'000}, "mm",
                "Distance between the cameras, for depth in metres; 0 takes the calibration's")
        .needs({"--calibration", [this] { return !calibration.empty(); }});
    parameters
        .custom(
            "camera-positions", "P P [P...]", [this] { return fmt::format("{}", fmt::join(camera_positions, "\n")); },
            [this](std::string_view text) { camera_positions = parse_positions(std::string(text)); },
            "Where each camera of a row stands, in any unit, in place of the measured spacing")
        .needs(prerequisite::kArray)
        .kind = Parameter::Kind::list;
    parameters.choice<Resampling>("resampling", resampling,
                                  {{"bilinear", Resampling::bilinear}, {"bicubic", Resampling::bicubic}},
                                  "How an eye is sampled when it is rectified or aligned");
}

std::string option_text(const Flip& flip) {
    if (flip == Flip{}) return "off";
    const char* axis = !flip.vertical ? "horizontal" : !flip.horizontal ? "vertical" : "180";
    return fmt::format("{}-{}", flip.eye == Side::left ? "left" : "right", axis);
}

std::string option_text(const Alignment& a) {
    return fmt::format("{:.2f}:{:.3f}:{:.2f}:{:.2f}:{:.2f}", a.offset, a.roll, a.zoom, a.keystone_x, a.keystone_y);
}

std::string option_text(const ColourMatch& c) {
    return fmt::format("{:.3f}:{:.3f}:{:.3f}:{:.1f}:{:.1f}:{:.1f}", c.gain[0], c.gain[1], c.gain[2], c.lift[0],
                       c.lift[1], c.lift[2]);
}

}  // namespace midview
