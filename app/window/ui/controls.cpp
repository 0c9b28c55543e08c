#include "app/window/ui/controls.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "app/window/ui/transport_bar.hpp"
#include "core/text.hpp"

namespace midview::ui {
namespace {

constexpr float kSidePanelEms = 23.5f;

}  // namespace

Controls::Controls(Viewer& viewer, MainWindow& window)
    : viewer_(viewer), window_(window), canvas_(viewer), timing_(viewer), side_panel_(viewer, canvas_, timing_) {
    viewer_.previews = shows_previews(viewer_.options);
    declare_file_menu();
    declare_play_menu();
    declare_view_menu();
    declare_show_menu();
    declare_cut_menu();
    declare_capture_menu();
    declare_help_menu();
}

void Controls::lay_out() {
    take_input();
    const WindowOptions& options = viewer_.options;
    Box rest{{0, 0}, ImGui::GetIO().DisplaySize};
    if (options.controls) {
        if (timing_.outdated()) timing_.refresh();
        rest.corner.y = top_bar();
        rest.size.y -= rest.corner.y;
        const float side = std::floor(std::min(em(kSidePanelEms), 0.45f * rest.size.x));
        rest.size.x -= side;
        side_panel_.lay_out({rest.at(1, 0), {side, rest.size.y}});
        rest.size.y -= transport_bar_height();
        transport_bar(viewer_, {rest.at(0, 1), {rest.size.x, transport_bar_height()}});
    }
    canvas_.lay_out(rest, window_.area());
    if (help_open_) actions_.lay_out_help(help_open_);
    chooser_.lay_out();
    viewer_.previews = shows_previews(options);
    in_hand_ = ImGui::IsAnyItemActive();
}

void Controls::take_input() {
    if (std::vector<std::string> files = window_.take_dropped_files(); !files.empty()) {
        std::ranges::sort(files);  // A file manager gives them in any order, and "left" comes before "right".
        viewer_.open(files);
    }
    if (chooser_.is_open()) return;
    for (const KeyPress& press : window_.key_presses()) actions_.press(press);
}

/// Returns its height.
float Controls::top_bar() {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.5f), std::round(em(0.45f))});
    const float height = ImGui::GetFrameHeight();
    const bool open = ImGui::BeginMainMenuBar();
    ImGui::PopStyleVar();
    if (!open) return height;
    actions_.lay_out_menus();
    ImGui::Dummy({em(0.5f), 0});

    Layer& shown = viewer_.options.layer;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.15f), 0});
    ImGui::PushID("layers");
    for (std::size_t index = 0; index < kLayers.size(); ++index) {
        ImGui::SetCursorPosY(std::floor((height - ImGui::GetFrameHeight()) / 2));
        if (toggle_button(kLayers[index].name, shown == Layer(index))) shown = Layer(index);
        tooltip(fmt::format("{} ({})", kLayers[index].help, index + 1));
    }
    ImGui::PopID();
    ImGui::PopStyleVar();
    ImGui::SetCursorPosY(0);
    status();
    ImGui::EndMainMenuBar();
    return height;
}

void Controls::status() {
    const Captures& captures = viewer_.captures;
    if (captures.recording() || captures.tracing()) {
        const char* both = captures.recording() && captures.tracing() ? ", " : "";
        return right_aligned_text(
            fmt::format("{}{}{}  ", captures.recording() ? "RECORDING" : "", both, captures.tracing() ? "TRACING" : ""),
            kErrorColour);
    }
    const bool matches_in_gl = viewer_.settings.backend.backend == Backend::gl;
    const char* backend = viewer_.device().is_cuda() ? "CUDA" : matches_in_gl ? "OpenGL" : "CPU";
    const Size size = viewer_.pictures().set().picture.size;
    std::string line = fmt::format("{}x{}    {}  ", size.width, size.height, backend);
    if (const Distribution& time = timing_.frame_time(); time.count > 0) line += fmt::format("{:.1f} ms  ", time.p50);
    right_aligned_text(line, kDimColour);
}

std::string Controls::title() const {
    const Playback& playback = viewer_.playback();
    std::string title = printable(std::filesystem::path(playback.info().name).filename().string());
    if (!playback.playing && !playback.info().still) title += fmt::format(", frame {}", playback.frame()->index);
    const Parameters& parameters = viewer_.parameters();
    return fmt::format("{} ({}, {}) - Midview", title, parameters.find("preset")->text(),
                       parameters.find("display")->text());
}

}  // namespace midview::ui
