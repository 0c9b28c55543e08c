#include "app/window/ui/side_panel.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace midview::ui {
namespace {

/// In the order of Tab.
constexpr std::array kTabNames = {"View", "Depth", "Rig", "Input", "Timing"};

struct GroupPlace {
    std::string_view group;
    Tab tab;
    bool open_at_first;
};

/// A group that is not named here belongs to the stereo stage, and starts folded.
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

void SidePanel::lay_out(Box box) {
    begin_fixed("side panel", box);
    Tab& tab = viewer_.options.tab;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.15f), ImGui::GetStyle().ItemSpacing.y});
    const float width = share_of_row(kTabNames.size());
    for (std::size_t index = 0; index < kTabNames.size(); ++index) {
        if (index > 0) ImGui::SameLine();
        if (toggle_button(kTabNames[index], tab == Tab(index), width)) tab = Tab(index);
    }
    ImGui::PopStyleVar();
    ImGui::Separator();

    ImGui::BeginChild(kTabNames[std::size_t(tab)]);
    if (shows_previews(viewer_.options)) {
        rows_.buttons(*viewer_.parameters().find("preset"));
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
    for (const Parameter& parameter : viewer_.parameters().all()) {
        if (std::ranges::count(done, parameter.group) > 0) continue;
        done.push_back(parameter.group);
        const GroupPlace place = place_of(parameter.group);
        if (place.tab == tab) rows_.group(parameter.group, place.open_at_first);
    }
}

void SidePanel::previews() {
    const PictureSet& set = viewer_.pictures().set();
    const ImVec2 size = ImVec2(1, 9.0f / 16) * std::max(share_of_row(2), 1.0f);
    for (const auto& [layer, texture] :
         {std::pair(Layer::disparity, set.disparity), {Layer::occlusions, set.occlusions}}) {
        if (layer != Layer::disparity) ImGui::SameLine();
        const Box box{ImGui::GetCursorScreenPos(), size};
        Layer& shown = viewer_.options.layer;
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
    const MonitorOutput* output = viewer_.monitor_output();
    row_label("Full screen on");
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
        if (chosen) viewer_.send_to_monitor(*chosen);
    }
    tooltip("Send the picture alone to a 3D display, while the controls stay here. Esc on it ends that.\n--monitor");
}

void SidePanel::rig_page() {
    const RigReport& report = viewer_.pictures().pipeline().rig_report();
    // A fixed height, so that the controls below stay put while the advice changes.
    ImGui::BeginChild("advice", {0, em(17)});
    for (const Advice& advice : advise(report)) {
        text(advice.topic, colour_of(advice.level));
        ImGui::SameLine(em(5.5f));
        wrapped_text(advice.text);
    }
    ImGui::EndChild();
    Layer& layer = viewer_.options.layer;
    bool drawn = canvas_.show_matches && layer == Layer::left_eye;
    if (ImGui::Checkbox("Draw the matches", &drawn)) {
        canvas_.show_matches = drawn;
        layer = drawn ? Layer::left_eye : Layer::picture;
    }
    tooltip("Over the left eye, a line to where each corner lies in the right. Green ones agree with the alignment.");
    ImGui::SameLine();
    right_aligned_text(fmt::format("{} of {} agree", report.inliers, report.matches.size()), kDimColour);
}

void SidePanel::input_page() {
    const SourceInfo& info = viewer_.playback().info();
    wrapped_text(printable(info.name));
    std::string facts = fmt::format("{}x{} an eye, {}", info.eye.width, info.eye.height, info.layout);
    if (!info.still) facts += fmt::format(", {:.4g} frames a second", info.rate);
    wrapped_text(facts, kDimColour);
    wrapped_text(fmt::format("Computed on: {}\nDrawn with: {}", viewer_.device().info().name,
                             viewer_.pictures().pipeline().renderer().description()),
                 kDimColour);
}

}  // namespace midview::ui
