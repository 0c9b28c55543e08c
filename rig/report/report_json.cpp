#include "rig/report/report_json.hpp"

#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

namespace midview {

using Json = nlohmann::ordered_json;

double rounded(double value) {
    return std::round(value * 1000) / 1000 + 0.0;
}

Json to_json(const RigReport& rig) {
    const auto measured = [&](double value) { return rig.alignment ? Json(rounded(value)) : Json(); };
    const auto channels = [&](const std::array<float, 3>& values) {
        return rig.colour ? Json{rounded(values[0]), rounded(values[1]), rounded(values[2])} : Json();
    };
    const Alignment alignment = rig.alignment.value_or(Alignment{});
    const ColourMatch colour = rig.colour.value_or(ColourMatch{});
    Json json;
    json["eye_width"] = rig.frame.width;
    json["eye_height"] = rig.frame.height;
    json["content"] = {
        {"x", rig.content.x}, {"y", rig.content.y}, {"width", rig.content.width}, {"height", rig.content.height}};
    json["range_min"] = rig.range.min;
    json["range_max"] = rig.range.max;
    json["scene_min"] = rig.scene ? Json(rig.scene->min) : Json();
    json["scene_max"] = rig.scene ? Json(rig.scene->max) : Json();
    json["vertical_offset_px"] = measured(alignment.offset);
    json["roll_degrees"] = measured(alignment.roll);
    json["zoom_percent"] = measured(alignment.zoom);
    json["keystone_x_percent"] = measured(alignment.keystone_x);
    json["keystone_y_percent"] = measured(alignment.keystone_y);
    json["vertical_error_px"] = measured(rig.vertical_error);
    json["residual_error_px"] = measured(rig.residual_error);
    json["drift_px"] = measured(rig.drift);
    json["realigned"] = rig.realigned;
    json["colour_gain"] = channels(colour.gain);
    json["colour_lift"] = channels(colour.lift);
    json["recoloured"] = rig.recoloured;
    json["focus_mismatch_px"] = rig.focus_mismatch ? Json(rounded(std::abs(*rig.focus_mismatch))) : Json();
    json["softer_eye"] = softer_eye(rig) ? Json(softer_eye(rig)) : Json();
    json["eyes_look_swapped"] = rig.eyes_look_swapped;
    json["flip"] = option_text(rig.flip);
    json["overexposed_eye"] = rig.eyes.blown_out ? Json(name_of(*rig.eyes.blown_out)) : Json();
    json["underexposed_eye"] = rig.eyes.underexposed ? Json(name_of(*rig.eyes.underexposed)) : Json();
    json["blank_eye"] = rig.eyes.blank ? Json(name_of(*rig.eyes.blank)) : Json();
    json["eyes_look_unrelated"] = rig.eyes.unrelated;
    json["lens_distortion"] = rounded(rig.distortion);
    json["corners"] = rig.corners;
    json["matches"] = rig.matches.size();
    json["inliers"] = rig.inliers;
    for (const auto& [level, topic, text] : advise(rig)) {
        constexpr std::array kLevels{"fine", "note", "problem"};
        json["advice"].push_back({{"level", kLevels.at(std::size_t(level))}, {"topic", topic}, {"text", text}});
    }
    return json;
}

}  // namespace midview
