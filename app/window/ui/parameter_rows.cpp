#include "app/window/ui/parameter_rows.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <cmath>

#include "app/window/ui/widgets.hpp"
#include "render/display/panel.hpp"

namespace midview::ui {
namespace {

using Kind = Parameter::Kind;

// A slider is some 200 pixels long, so beyond this span the small values, which are the useful ones, get more of it.
constexpr double kWidestLinearSpan = 800;

ImGuiSliderFlags slider_flags(Limits limits) {
    const bool wide = limits.max - limits.min > kWidestLinearSpan;
    return ImGuiSliderFlags_AlwaysClamp | (wide ? ImGuiSliderFlags_Logarithmic : 0);
}

/// A printf format that ends in the unit.
std::string with_unit(const char* number, const std::string& unit) {
    return unit.empty() ? number : fmt::format("{} {}", number, unit == "%" ? "%%" : unit);
}

bool slide(const char* id, int& value, Limits limits, const std::string& unit = "") {
    const int least = int(limits.min);
    if (!ImGui::SliderInt(id, &value, least, int(limits.max), with_unit("%d", unit).c_str(), slider_flags(limits))) {
        return false;
    }
    value -= (value - least) % limits.step;
    return true;
}

bool slide(const char* id, float& value, Limits limits, const std::string& unit) {
    const std::string format = with_unit(limits.max - limits.min > 4 ? "%.2f" : "%.3f", unit);
    return ImGui::SliderFloat(id, &value, float(limits.min), float(limits.max), format.c_str(), slider_flags(limits));
}

}  // namespace

std::string parameter_tooltip(const Parameter& parameter) {
    const bool has_form = parameter.kind == Kind::text || parameter.kind == Kind::list || parameter.kind == Kind::size;
    return fmt::format("{}.\n--{} {}", parameter.help, parameter.name, has_form ? parameter.unit : "");
}

void ParameterRows::group(const std::string& name, bool open_at_first) {
    if (!ImGui::CollapsingHeader(name.c_str(), open_at_first ? ImGuiTreeNodeFlags_DefaultOpen : 0)) return;
    for (const Parameter& parameter : viewer_.parameters().all()) {
        const bool under_the_picture = parameter.name == "position" || parameter.name == "sweep";
        if (parameter.group != name || under_the_picture) continue;
        ImGui::PushID(parameter.name.c_str());
        ImGui::BeginGroup();
        row(parameter);
        ImGui::EndGroup();
        tooltip(parameter_tooltip(parameter));
        ImGui::PopID();
    }
    ImGui::Spacing();
}

void ParameterRows::row(const Parameter& parameter) {
    row_label(as_label(parameter.name));
    const std::string value = parameter.text();
    if (parameter.name == "range") return range(parameter);
    switch (parameter.kind) {
        case Kind::flag:
            if (bool on = value == "true"; ImGui::Checkbox("##", &on)) {
                viewer_.set(parameter.name, on ? "true" : "false");
            }
            return;
        case Kind::integer:
            if (int number = std::stoi(value); slide("##", number, parameter.limits, parameter.unit)) {
                viewer_.set(parameter.name, std::to_string(number));
            }
            return;
        case Kind::real:
            if (float number = std::stof(value); slide("##", number, parameter.limits, parameter.unit)) {
                viewer_.set(parameter.name, fmt::format("{}", number));
            }
            return;
        case Kind::choice:
            return choice(parameter);
        case Kind::size:
            return size(parameter);
        case Kind::text:
        case Kind::list:
            return field(parameter);
    }
}

void ParameterRows::choice(const Parameter& parameter) {
    const std::string value = parameter.text();
    if (!ImGui::BeginCombo("##", value.c_str(), ImGuiComboFlags_HeightLarge)) return;
    for (const std::string& name : parameter.choices) {
        if (ImGui::Selectable(name.c_str(), name == value)) viewer_.set(parameter.name, name);
    }
    ImGui::EndCombo();
}

void ParameterRows::buttons(const Parameter& parameter) {
    const float width = share_of_row(int(parameter.choices.size()));
    for (const std::string& name : parameter.choices) {
        if (name != parameter.choices.front()) ImGui::SameLine();
        if (toggle_button(as_label(name).c_str(), name == parameter.text(), width)) viewer_.set(parameter.name, name);
        tooltip(parameter_tooltip(parameter));
    }
}

void ParameterRows::size(const Parameter& parameter) {
    // Pictures' sizes are wanted to the pixel, which no slider gives.
    if (parameter.limits.max > kWidestLinearSpan) return field(parameter);
    const std::string value = parameter.text();
    int across = std::stoi(value);
    int down = std::stoi(value.substr(value.find('x') + 1));
    ImGui::SetNextItemWidth(share_of_row(2));
    bool changed = slide("##across", across, parameter.limits);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-FLT_MIN);
    changed |= slide("##down", down, parameter.limits);
    if (changed) viewer_.set(parameter.name, fmt::format("{}x{}", across, down));
}

/// The sliders show what the automatic range has come to, and touching one takes over from there.
void ParameterRows::range(const Parameter& parameter) {
    const Scene& scene = viewer_.pictures().pipeline().scene();
    DisparityRange ends = viewer_.settings.rig.range.value_or(scene.range);
    bool automatic = !viewer_.settings.rig.range;
    const bool switched = ImGui::Checkbox("automatic", &automatic);

    const int reach = std::clamp(scene.frame.width / 3, 64, kMaxDisparity);
    const Limits limits{-std::floor(0.5 * reach), double(reach)};
    row_label("    farthest");
    const bool moved_far = slide("##far", ends.min, limits, "px");
    if (moved_far) ends.max = std::clamp(ends.max, ends.min, ends.min + kMaxDisparityCount - 1);
    row_label("    nearest");
    const bool moved_near = slide("##near", ends.max, limits, "px");
    if (moved_near) ends.min = std::clamp(ends.min, ends.max - kMaxDisparityCount + 1, ends.max);

    if (switched && automatic) return viewer_.set(parameter.name, "auto");
    if (switched || moved_far || moved_near) viewer_.set(parameter.name, fmt::format("{}:{}", ends.min, ends.max));
}

/// What is typed acts when the field is left.
void ParameterRows::field(const Parameter& parameter) {
    const bool has_menu = parameter.name == "panel";
    if (has_menu) ImGui::SetNextItemWidth(-ImGui::GetFrameHeight());
    std::string value = edited_name_ == parameter.name ? edited_text_ : parameter.text();
    if (parameter.kind == Kind::list) {
        ImGui::InputTextMultiline("##", &value, {-FLT_MIN, ImGui::GetFrameHeight() + em(1)});
    } else {
        ImGui::InputTextWithHint("##", parameter.unit.c_str(), &value);
    }
    if (ImGui::IsItemActive()) {
        edited_name_ = parameter.name;
        edited_text_ = value;
    } else if (edited_name_ == parameter.name) {
        edited_name_.clear();
    }
    if (ImGui::IsItemDeactivatedAfterEdit()) viewer_.set(parameter.name, value);

    if (!has_menu) return;
    ImGui::SameLine(0, 0);
    if (!ImGui::BeginCombo("##models", "", ImGuiComboFlags_NoPreview | ImGuiComboFlags_HeightLarge)) return;
    for (const std::string& name : panel_names()) {
        if (ImGui::Selectable(name.c_str(), name == value)) viewer_.set(parameter.name, name);
    }
    ImGui::EndCombo();
}

}  // namespace midview::ui
