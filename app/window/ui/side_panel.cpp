#include "app/window/ui/side_panel.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/window/ui/overlays.hpp"
#include "core/text.hpp"

namespace midview::ui {
namespace {

/// The pages' names, in the order of Tab.
constexpr std::array kTabNames = {"View", "Tune", "Rig", "Input", "Timing"};

/// The width of the button that ends each of the Tune page's first rows.
constexpr float kLastButtonEms = 4.8f;

ImU32 colour_of(Advice::Level level) {
    return level == Advice::Level::fine ? kFineColour : level == Advice::Level::note ? kWarningColour : kErrorColour;
}

}  // namespace

void SidePanel::lay_out(Box box) {
    begin_fixed("side panel", box);
    tabs();
    search_box();
    const Tab tab = choices_.options.tab;
    const bool searching = !trim(choices_.search).empty();
    finder_.update(presenter_.drawn_settings(), player_.playback().info());
    // A flattened child lets Tab lead from the search box to the first result.
    ImGui::BeginChild(searching ? "results" : kTabNames[std::size_t(tab)], {}, false, ImGuiWindowFlags_NavFlattened);
    if (searching) {
        search_results();
    } else if (tab == Tab::view) {
        view_page();
    } else if (tab == Tab::tune) {
        tune_page();
    } else if (tab == Tab::rig) {
        rig_page();
    } else if (tab == Tab::input) {
        input_page();
    } else {
        timing_.lay_out();
    }
    ImGui::EndChild();
    ImGui::End();
}

void SidePanel::tabs() {
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.15f), ImGui::GetStyle().ItemSpacing.y});
    const float width = equal_width(kTabNames.size());
    for (std::size_t index = 0; index < kTabNames.size(); ++index) {
        if (index > 0) ImGui::SameLine();
        if (!toggle_button(kTabNames[index], choices_.options.tab == Tab(index) && choices_.search.empty(), width))
            continue;
        choices_.options.tab = Tab(index);
        choices_.search.clear();
    }
    ImGui::PopStyleVar();
}

void SidePanel::search_box() {
    std::string& query = choices_.search;
    if (menus_.take_search_request()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(query.empty() ? -FLT_MIN : -em(4.5f));
    ImGui::InputTextWithHint("##search", "Search all settings (Ctrl+F)", &query, ImGuiInputTextFlags_AutoSelectAll);
    if (ImGui::IsItemDeactivated() && escape_is_pressed()) query.clear();
    if (!query.empty()) {
        ImGui::SameLine();
        if (ImGui::Button("Clear", {-FLT_MIN, 0})) query.clear();
    }
    ImGui::Separator();
}

void SidePanel::search_results() {
    // A slider must stay in the list of changed settings while it is dragged past the preset's value.
    if (std::exchange(searched_, choices_.search) != choices_.search || !ImGui::IsAnyItemActive())
        results_ = finder_.search(choices_.search);
    if (results_.empty()) wrapped_text("No setting matches that.", kDimColour);
    rows_.lay_out(results_);
}

void SidePanel::group(const std::string& name, ParameterList parameters, bool initially_open) {
    std::erase_if(parameters, [&](const Parameter* parameter) { return parameter->group != name; });
    if (parameters.empty() || !rows_.header(name, parameters, initially_open)) return;
    rows_.lay_out(parameters);
    ImGui::Spacing();
}

void SidePanel::view_page() {
    const Parameter& display = *choices_.parameters().find("display");
    rows_.buttons(display, 3);
    wrapped_text(display_help(display.text()) + ".", kDimColour);
    monitor_choice();
    ImGui::Spacing();
    ParameterList parameters = finder_.others(Tab::view);
    std::erase(parameters, &display);
    const bool has_panel = is_multi_view(choices_.settings.render.display.kind);
    if (has_panel) group("Panel", parameters, true);
    for (const char* name : {"Display", "Depth on the display", "View"}) group(name, parameters, true);
    if (!has_panel) rows_.lay_out({choices_.parameters().find("test-card")});  // Of "Panel", only this acts.
}

void SidePanel::tune_page() {
    const Parameter& preset = *choices_.parameters().find("preset");
    rows_.buttons(preset, int(preset.choices.size()));
    previews();
    score_row();
    changes_row();
    ImGui::Separator();
    rows_.lay_out(finder_.essentials());
    const ParameterList others = finder_.others(Tab::tune);
    if (others.empty() || !rows_.header("More settings", others, false)) return;
    std::string_view group;
    for (const Parameter* parameter : others) {
        if (std::exchange(group, parameter->group) != parameter->group) text(parameter->group, kAccentColour);
        rows_.lay_out({parameter});
    }
}

void SidePanel::score_row() {
    if (toggle_button("Score", choices_.measure, em(3.4f))) choices_.measure = !choices_.measure;
    tooltip("Score every picture, also while it moves and on the other pages, which makes frames slower (M)");
    ImGui::SameLine();
    const std::string score = score_text(presenter_.pictures().set().figures);
    text(score.empty() ? "none yet" : score, score.empty() ? kDimColour : kTextColour);
    tooltip(score_help(presenter_.pictures().set()));
    const GroundTruth& truth = presenter_.truth();
    ImGui::SameLine(ImGui::GetContentRegionMax().x - em(kLastButtonEms));
    if (toggle_button("Truth…", truth.has_file(), -FLT_MIN)) menus_.choose_truth();
    tooltip(truth.has_file() ? "The true view is " + printable(truth.file_info().name)
                             : "Load a photograph or film that was taken from the viewpoint (Ctrl+T)\n--truth");
}

void SidePanel::changes_row() {
    const ParameterList changed = finder_.changed(Tab::tune);
    ImGui::AlignTextToFramePadding();
    if (changed.empty()) return text("Nothing differs from the preset", kDimColour);
    text(fmt::format("{} changed", changed.size()), kChangedColour);
    ImGui::SameLine(ImGui::GetContentRegionMax().x - em(kLastButtonEms + 3) - ImGui::GetStyle().ItemSpacing.x);
    if (ImGui::Button("List", {em(3), 0})) choices_.search = SettingFinder::kChanged;
    tooltip("List the settings of all pages that differ from the preset");
    ImGui::SameLine();
    if (toggle_button("Reset all", false, -FLT_MIN)) {
        for (const Parameter* parameter : changed) choices_.reset(*parameter);
    }
    tooltip("Give every setting of this page its preset's value. Ctrl+Z undoes it.");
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
    group("Rig", finder_.others(Tab::rig), true);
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
    for (const char* name : {"Input", "Hardware"}) group(name, finder_.others(Tab::input), true);
}

}  // namespace midview::ui
