#include "app/window/ui/setting_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "app/window/ui/widgets.hpp"

namespace midview::ui {
namespace {

constexpr float kResetEms = 1.3f;

/// Lays out a small button with an anticlockwise arrow, which ends where the next item of the row starts.
bool reset_button() {
    const float next_item = ImGui::GetCursorPosX();
    ImGui::SetCursorPosX(next_item - em(kResetEms));
    const bool pressed = ImGui::InvisibleButton("reset", {em(kResetEms), ImGui::GetFrameHeight()});
    const ImVec2 middle = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) * 0.5f - ImVec2(em(0.08f), 0);
    const ImU32 colour = ImGui::IsItemHovered() ? kTextColour : kChangedColour;
    constexpr float kHalfTurn = std::numbers::pi_v<float>;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.PathArcTo(middle, em(0.32f), -0.55f * kHalfTurn, 0.95f * kHalfTurn, 16);
    list.PathStroke(colour, 0, em(0.1f));
    const auto at = [&](float x, float y) { return middle + ImVec2(em(x), em(y)); };
    list.AddTriangleFilled(at(-0.36f, -0.3f), at(0, -0.56f), at(0, -0.06f), colour);
    ImGui::SameLine(0, 0);
    ImGui::SetCursorPosX(next_item);
    return pressed;
}

std::string shown_value(const std::string& value) {
    return value.empty() ? "none" : printable(value);
}

}  // namespace

void SettingRows::lay_out(const ParameterList& parameters) {
    for (const Parameter* parameter : parameters) {
        ImGui::PushID(parameter->name.c_str());
        row(*parameter);
        ImGui::PopID();
    }
}

void SettingRows::row(const Parameter& parameter) {
    const bool changed = choices_.differs_from_preset(parameter);
    const Prerequisite* needed = finder_.lacks(parameter);
    std::string help = parameter_tooltip(parameter);
    if (changed) help += "\nThe arrow resets it to " + shown_value(choices_.preset_value(parameter)) + ".";

    ImGui::BeginGroup();
    begin_labelled_row(as_label(parameter.name), changed ? kChangedColour : needed ? kDimColour : kTextColour);
    if (changed && reset_button()) choices_.reset(parameter);
    ImGui::SetNextItemWidth(-FLT_MIN);
    const bool is_decided = parameter.text() == "auto" && finder_.drawn_value(parameter) != "auto";
    if (parameter.name == "range") {
        range(parameter);
    } else if (const auto value =
                   control_.lay_out(parameter, is_decided ? ": " + finder_.drawn_value(parameter) : "")) {
        has_slider(parameter) ? choices_.slide(parameter.name, *value) : choices_.set(parameter.name, *value);
    }
    if (needed) wrapped_text("    no effect without " + needed->name, kDimColour);
    ImGui::EndGroup();
    tooltip(help);
}

/// Lays out the disparity range. Its sliders show the automatic range, and moving one fixes the range at that value.
void SettingRows::range(const Parameter& parameter) {
    const RigReport& report = presenter_.pictures().rig_report();
    DisparityRange ends = choices_.settings.rig.range.value_or(report.range);
    bool automatic = !choices_.settings.rig.range;
    const bool switched = ImGui::Checkbox("automatic", &automatic);

    const int reach = std::clamp(report.frame.width / 3, 64, kMaxDisparity);
    const Limits limits{-std::floor(0.5 * reach), double(reach)};
    begin_labelled_row("    farthest, nearest", kDimColour);
    ImGui::SetNextItemWidth(equal_width(2));
    const bool moved_far = slide("##far", ends.min, limits, "px");
    if (moved_far) ends.max = std::clamp(ends.max, ends.min, ends.min + kMaxDisparityCount - 1);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-FLT_MIN);
    const bool moved_near = slide("##near", ends.max, limits, "px");
    if (moved_near) ends.min = std::clamp(ends.min, ends.max - kMaxDisparityCount + 1, ends.max);

    if (switched && automatic) return choices_.set(parameter.name, "auto");
    if (switched || moved_far || moved_near) choices_.slide(parameter.name, fmt::format("{}:{}", ends.min, ends.max));
}

bool SettingRows::header(const std::string& title, const ParameterList& parameters, bool initially_open) const {
    const bool open = ImGui::CollapsingHeader(title.c_str(), initially_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
    const auto changed =
        std::ranges::count_if(parameters, [&](const Parameter* row) { return choices_.differs_from_preset(*row); });
    if (changed > 0 && !open) {
        ImGui::SameLine();
        right_aligned_text(fmt::format("{} changed ", changed), kChangedColour);
    }
    return open;
}

void SettingRows::buttons(const Parameter& parameter, int columns) {
    const std::vector<std::string>& names = parameter.choices;
    const auto label_width = [](const std::string& name) { return ImGui::CalcTextSize(as_label(name).c_str()).x; };
    // The buttons of a single row are as wide as their labels, with equal shares of the rest.
    float padding = equal_width(columns);
    const bool one_row = std::ssize(names) == columns;
    for (const std::string& name : names) padding -= one_row ? label_width(name) / float(columns) : 0;
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string& name = names[index];
        if (index % columns != 0) ImGui::SameLine();
        const float width = std::floor(padding + (one_row ? label_width(name) : 0));
        if (toggle_button(as_label(name).c_str(), name == parameter.text(), width)) choices_.set(parameter.name, name);
        tooltip(fmt::format("{}.\n--{} {}", parameter.name == "display" ? display_help(name) : parameter.help,
                            parameter.name, name));
    }
}

}  // namespace midview::ui
