#include "rig/rig.hpp"

#include "core/error.hpp"

namespace midview {
namespace {

std::optional<DisparityRange> parse_range(std::string_view text) {
    if (text == "auto") return std::nullopt;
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

}  // namespace

void RigSettings::declare(Parameters& parameters) {
    parameters.group("Rig");
    parameters.custom(
        "range", "auto|MIN:MAX", [this] { return range ? fmt::format("{}:{}", range->min, range->max) : "auto"; },
        [this](std::string_view text) { range = parse_range(text); }, "Disparities to search, in pixels");
}

CorrectedPair Rig::correct(const StereoPair& eyes, bool /*starts_shot*/, const RigSettings& settings) {
    const Size size = eyes.size();
    return {eyes, size, {0, 0, size.width, size.height}, settings.range.value_or(DisparityRange{0, 127})};
}

}  // namespace midview
