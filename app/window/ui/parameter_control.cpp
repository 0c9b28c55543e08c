#include "app/window/ui/parameter_control.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <map>

#include "app/window/ui/widgets.hpp"
#include "render/display/panel.hpp"

namespace midview::ui {
namespace {

using Kind = Parameter::Kind;
using Value = std::optional<std::string>;

// A slider that spans more than this is logarithmic. It is only some 200 pixels long, and the small values are the
// useful ones.
constexpr double kWidestLinearSpan = 800;

ImGuiSliderFlags slider_flags(Limits limits) {
    const bool wide = limits.max - limits.min > kWidestLinearSpan;
    return ImGuiSliderFlags_AlwaysClamp | (wide ? ImGuiSliderFlags_Logarithmic : 0);
}

/// Returns a printf format for a number followed by its unit.
std::string with_unit(const char* number, const std::string& unit) {
    return unit.empty() ? number : fmt::format("{} {}", number, unit == "%" ? "%%" : unit);
}

Value real_slider(const Parameter& parameter) {
    const Limits limits = parameter.limits;
    const std::string format = with_unit(limits.max - limits.min > 4 ? "%.2f" : "%.3f", parameter.unit);
    float value = std::stof(parameter.text());
    if (!ImGui::SliderFloat("##", &value, float(limits.min), float(limits.max), format.c_str(), slider_flags(limits)))
        return std::nullopt;
    return fmt::to_string(value);
}

Value size_sliders(const Parameter& parameter) {
    const std::string value = parameter.text();
    int across = std::stoi(value);
    int down = std::stoi(value.substr(value.find('x') + 1));
    ImGui::SetNextItemWidth(equal_width(2));
    const bool moved_across = slide("##across", across, parameter.limits);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (!slide("##down", down, parameter.limits) && !moved_across) return std::nullopt;
    // Both sides are 0, for automatic, or neither is.
    if (across == 0 || down == 0) across = down = moved_across ? across : down;
    return fmt::format("{}x{}", across, down);
}

/// Lays out the entries of an open combo box, and closes it.
Value entries(const Parameter& parameter, const std::vector<std::string>& names) {
    Value chosen;
    for (const std::string& name : names) {
        if (ImGui::Selectable(name.c_str(), name == parameter.text())) chosen = name;
        if (parameter.name != "display") continue;
        ImGui::SameLine(em(5.5f));
        text(display_help(name), kDimColour);
    }
    ImGui::EndCombo();
    return chosen;
}

}  // namespace

// A picture's size must be exact, which a slider cannot give.
bool has_slider(const Parameter& parameter) {
    return parameter.kind == Kind::integer || parameter.kind == Kind::real ||
           (parameter.kind == Kind::size && parameter.limits.max <= kWidestLinearSpan);
}

bool slide(const char* id, int& value, Limits limits, const std::string& unit) {
    const int least = int(limits.min);
    if (!ImGui::SliderInt(id, &value, least, int(limits.max), with_unit("%d", unit).c_str(), slider_flags(limits))) {
        return false;
    }
    value -= (value - least) % limits.step;
    return true;
}

std::string display_help(const std::string& name) {
    static const std::map<std::string, std::string> kHelp = {
        {"view", "One view, for an ordinary screen"},
        {"anaglyph", "For red and cyan or other coloured glasses"},
        {"sbs", "Side by side, for a headset or free viewing"},
        {"half-sbs", "Side by side at half width, for a 3D television"},
        {"tb", "One eye above the other"},
        {"half-tb", "The same at half height, for a 3D television"},
        {"rows", "Interleaved rows, for a polarised monitor"},
        {"columns", "Interleaved columns, for a parallax barrier"},
        {"checker", "A checkerboard, for a DLP television"},
        {"rgbd", "The picture beside its depth"},
        {"quilt", "A grid of views, for Looking Glass players"},
        {"lenticular", "For a Looking Glass or another lenticular panel"}};
    const auto found = kHelp.find(name);
    return found == kHelp.end() ? "" : found->second;
}

Value ParameterControl::lay_out(const Parameter& parameter, const std::string& note) {
    const std::string value = parameter.text();
    switch (parameter.kind) {
        case Kind::flag:
            if (bool on = value == "true"; ImGui::Checkbox("##", &on)) return on ? "true" : "false";
            return std::nullopt;
        case Kind::integer:
            if (int number = std::stoi(value); slide("##", number, parameter.limits, parameter.unit))
                return std::to_string(number);
            return std::nullopt;
        case Kind::real:
            return real_slider(parameter);
        case Kind::choice:
            if (!ImGui::BeginCombo("##", (value + note).c_str(), ImGuiComboFlags_HeightLarge)) return std::nullopt;
            return entries(parameter, parameter.choices);
        default:
            return has_slider(parameter) ? size_sliders(parameter) : field(parameter);
    }
}

/// Lays out a text field. The typed value counts when the field loses the focus.
Value ParameterControl::field(const Parameter& parameter) {
    const bool has_menu = parameter.name == "panel";
    if (has_menu) ImGui::SetNextItemWidth(-ImGui::GetFrameHeight());
    std::string value = typed_.contains(parameter.name) ? typed_.at(parameter.name) : parameter.text();
    if (parameter.kind == Kind::list) {
        ImGui::InputTextMultiline("##", &value, {-FLT_MIN, ImGui::GetFrameHeight() + em(1)});
    } else {
        text_field("##", parameter.unit, value);
    }
    if (ImGui::IsItemActive()) {
        typed_[parameter.name] = value;
    } else {
        typed_.erase(parameter.name);
    }
    const Value typed = ImGui::IsItemDeactivatedAfterEdit() ? Value(value) : std::nullopt;

    if (!has_menu) return typed;
    ImGui::SameLine(0, 0);
    if (!ImGui::BeginCombo("##models", "", ImGuiComboFlags_NoPreview | ImGuiComboFlags_HeightLarge)) return typed;
    return entries(parameter, panel_names());
}

}  // namespace midview::ui
