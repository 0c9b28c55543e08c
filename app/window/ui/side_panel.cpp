#include "app/window/ui/side_panel.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "render/display/panel.hpp"

namespace midview::ui {
namespace {

using Kind = Parameter::Kind;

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

/// The pages' names, in the order of Tab.
constexpr std::array kTabNames = {"View", "Depth", "Rig", "Input", "Timing"};

struct GroupPlace {
    std::string_view group;
    Tab tab;
    bool initially_open;
};

/// The page of each group of parameters. A group that is not listed goes on the Depth page and starts folded.
constexpr std::array<GroupPlace, 8> kGroupPlaces = {{
    {"View", Tab::view, true},
    {"Display", Tab::view, true},
    {"Depth on the display", Tab::view, false},
    {"Panel", Tab::view, false},
    {"Matching", Tab::depth, true},
    {"Rig", Tab::rig, true},
    {"Input", Tab::input, true},
    {"Hardware", Tab::input, true},
}};

GroupPlace place_of(std::string_view group) {
    const auto found = std::ranges::find(kGroupPlaces, group, &GroupPlace::group);
    return found == kGroupPlaces.end() ? GroupPlace{group, Tab::depth, false} : *found;
}

ImU32 colour_of(Advice::Level level) {
    return level == Advice::Level::fine ? kFineColour : level == Advice::Level::note ? kWarningColour : kErrorColour;
}

}  // namespace

void ParameterRows::group(const std::string& name, bool initially_open) {
    if (!ImGui::CollapsingHeader(name.c_str(), initially_open ? ImGuiTreeNodeFlags_DefaultOpen : 0)) return;
    for (const Parameter& parameter : choices_.parameters().all()) {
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
    begin_labelled_row(as_label(parameter.name));
    const std::string value = parameter.text();
    if (parameter.name == "range") return range(parameter);
    switch (parameter.kind) {
        case Kind::flag:
            if (bool on = value == "true"; ImGui::Checkbox("##", &on)) {
                choices_.set(parameter.name, on ? "true" : "false");
            }
            return;
        case Kind::integer:
            if (int number = std::stoi(value); slide("##", number, parameter.limits, parameter.unit)) {
                choices_.set(parameter.name, std::to_string(number));
            }
            return;
        case Kind::real:
            if (float number = std::stof(value); slide("##", number, parameter.limits, parameter.unit)) {
                choices_.set(parameter.name, fmt::format("{}", number));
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
        if (ImGui::Selectable(name.c_str(), name == value)) choices_.set(parameter.name, name);
    }
    ImGui::EndCombo();
}

void ParameterRows::buttons(const Parameter& parameter) {
    // Each button is as wide as its label, with an equal share of the rest of the row.
    const auto label_width = [](const std::string& name) { return ImGui::CalcTextSize(as_label(name).c_str()).x; };
    float padding = equal_width(int(parameter.choices.size()));
    for (const std::string& name : parameter.choices) padding -= label_width(name) / float(parameter.choices.size());
    for (const std::string& name : parameter.choices) {
        const float width = std::floor(label_width(name) + padding);
        if (name != parameter.choices.front()) ImGui::SameLine();
        if (toggle_button(as_label(name).c_str(), name == parameter.text(), width)) choices_.set(parameter.name, name);
        tooltip(parameter_tooltip(parameter));
    }
}

void ParameterRows::size(const Parameter& parameter) {
    // A picture's size must be exact, which a slider cannot give.
    if (parameter.limits.max > kWidestLinearSpan) return field(parameter);
    const std::string value = parameter.text();
    int across = std::stoi(value);
    int down = std::stoi(value.substr(value.find('x') + 1));
    ImGui::SetNextItemWidth(equal_width(2));
    bool changed = slide("##across", across, parameter.limits);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-FLT_MIN);
    changed |= slide("##down", down, parameter.limits);
    if (changed) choices_.set(parameter.name, fmt::format("{}x{}", across, down));
}

/// Lays out the disparity range. Its sliders show the automatic range, and moving one fixes the range at that value.
void ParameterRows::range(const Parameter& parameter) {
    const RigReport& report = presenter_.pictures().rig_report();
    DisparityRange ends = choices_.settings.rig.range.value_or(report.range);
    bool automatic = !choices_.settings.rig.range;
    const bool switched = ImGui::Checkbox("automatic", &automatic);

    const int reach = std::clamp(report.frame.width / 3, 64, kMaxDisparity);
    const Limits limits{-std::floor(0.5 * reach), double(reach)};
    begin_labelled_row("    farthest");
    const bool moved_far = slide("##far", ends.min, limits, "px");
    if (moved_far) ends.max = std::clamp(ends.max, ends.min, ends.min + kMaxDisparityCount - 1);
    begin_labelled_row("    nearest");
    const bool moved_near = slide("##near", ends.max, limits, "px");
    if (moved_near) ends.min = std::clamp(ends.min, ends.max - kMaxDisparityCount + 1, ends.max);

    if (switched && automatic) return choices_.set(parameter.name, "auto");
    if (switched || moved_far || moved_near) choices_.set(parameter.name, fmt::format("{}:{}", ends.min, ends.max));
}

/// Lays out a text field. The typed value is assigned when the field loses the focus.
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
    if (ImGui::IsItemDeactivatedAfterEdit()) choices_.set(parameter.name, value);

    if (!has_menu) return;
    ImGui::SameLine(0, 0);
    if (!ImGui::BeginCombo("##models", "", ImGuiComboFlags_NoPreview | ImGuiComboFlags_HeightLarge)) return;
    for (const std::string& name : panel_names()) {
        if (ImGui::Selectable(name.c_str(), name == value)) choices_.set(parameter.name, name);
    }
    ImGui::EndCombo();
}

void SidePanel::lay_out(Box box) {
    begin_fixed("side panel", box);
    Tab& tab = choices_.options.tab;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.15f), ImGui::GetStyle().ItemSpacing.y});
    const float width = equal_width(kTabNames.size());
    for (std::size_t index = 0; index < kTabNames.size(); ++index) {
        if (index > 0) ImGui::SameLine();
        if (toggle_button(kTabNames[index], tab == Tab(index), width)) tab = Tab(index);
    }
    ImGui::PopStyleVar();
    ImGui::Separator();

    ImGui::BeginChild(kTabNames[std::size_t(tab)]);
    if (choices_.options.shows_previews()) {
        rows_.buttons(*choices_.parameters().find("preset"));
        previews();
    }
    if (tab == Tab::rig) rig_page();
    if (tab == Tab::input) input_page();
    if (tab == Tab::timing) timing_.lay_out();
    groups_of(tab);
    if (tab == Tab::view) monitor_choice();
    ImGui::EndChild();
    ImGui::End();
}

void SidePanel::groups_of(Tab tab) {
    std::vector<std::string_view> done = {"Preset"};
    for (const Parameter& parameter : choices_.parameters().all()) {
        if (std::ranges::count(done, parameter.group) > 0) continue;
        done.push_back(parameter.group);
        const GroupPlace place = place_of(parameter.group);
        if (place.tab == tab) rows_.group(parameter.group, place.initially_open);
    }
}

void SidePanel::previews() {
    const PictureSet& set = presenter_.pictures().set();
    const ImVec2 size = ImVec2(1, 9.0f / 16) * std::max(equal_width(2), 1.0f);
    for (const auto& [layer, texture] :
         {std::pair(Layer::disparity, set.disparity), {Layer::occlusions, set.occlusions}}) {
        if (layer != Layer::disparity) ImGui::SameLine();
        const Box box{ImGui::GetCursorScreenPos(), size};
        Layer& shown = choices_.options.layer;
        if (ImGui::InvisibleButton(info_of(layer).name, size)) shown = shown == layer ? Layer::picture : layer;
        tooltip(fmt::format("{}: {}. Click to see it large.", info_of(layer).name, info_of(layer).help));
        ImDrawList& list = *ImGui::GetWindowDrawList();
        list.AddRectFilled(box.corner, box.at(1, 1), IM_COL32_BLACK);
        if (!texture) continue;
        const ImVec2 natural(float(texture.size.width), float(texture.size.height));
        const ImVec2 half = natural * (0.5f * std::min(size.x / natural.x, size.y / natural.y));
        list.AddImage(ImTextureID(std::uintptr_t(texture.name)), box.at(0.5f, 0.5f) - half, box.at(0.5f, 0.5f) + half);
    }
}

void SidePanel::monitor_choice() {
    const MonitorOutput* output = presenter_.monitor_output();
    begin_labelled_row("Full screen on");
    if (ImGui::BeginCombo("##monitor", output ? output->monitor_name().c_str() : "no monitor")) {
        std::optional<std::string> chosen;
        if (ImGui::Selectable("no monitor", !output)) chosen = "";
        const std::vector<glfw::Monitor> monitors = glfw::monitors();
        for (std::size_t index = 0; index < monitors.size(); ++index) {
            const glfw::Monitor& monitor = monitors[index];
            const std::string label =
                fmt::format("{}: {}, {}x{}", index, monitor.name, monitor.area.width, monitor.area.height);
            if (ImGui::Selectable(label.c_str())) chosen = std::to_string(index);
        }
        ImGui::EndCombo();
        if (chosen) presenter_.send_to_monitor(*chosen);
    }
    tooltip("Send the picture alone to a 3D display, while the controls stay here. Esc on it ends that.\n--monitor");
}

void SidePanel::rig_page() {
    const RigReport& report = presenter_.pictures().rig_report_with_focus();
    // The advice has a fixed height, so that the controls below stay put while it changes.
    ImGui::BeginChild("advice", {0, em(17)});
    for (const Advice& advice : advise(report)) {
        text(advice.topic, colour_of(advice.level));
        ImGui::SameLine(em(5.5f));
        wrapped_text(advice.text);
    }
    ImGui::EndChild();
    Layer& layer = choices_.options.layer;
    bool drawn = choices_.show_matches && layer == Layer::left_eye;
    if (ImGui::Checkbox("Draw the matches", &drawn)) {
        choices_.show_matches = drawn;
        layer = drawn ? Layer::left_eye : Layer::picture;
    }
    tooltip("Over the left eye, a line to where each corner lies in the right. Green ones agree with the alignment.");
    ImGui::SameLine();
    right_aligned_text(fmt::format("{} of {} agree", report.inliers, report.matches.size()), kDimColour);
}

void SidePanel::input_page() {
    const SourceInfo& info = player_.playback().info();
    wrapped_text(printable(info.name));
    std::string facts = fmt::format("{}x{} an eye, {}", info.eye.width, info.eye.height, info.layout);
    if (!info.still) facts += fmt::format(", {:.4g} frames a second", info.rate);
    wrapped_text(facts, kDimColour);
    wrapped_text(fmt::format("Computed on: {}\nDrawn with: {}", player_.device().info().name,
                             presenter_.pictures().drawn_with()),
                 kDimColour);
}

}  // namespace midview::ui
