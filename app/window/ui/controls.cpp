#include "app/window/ui/controls.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "app/export/progress.hpp"
#include "app/window/ui/overlays.hpp"
#include "app/window/ui/welcome.hpp"
#include "core/text.hpp"

namespace midview::ui {
namespace {

constexpr float kSidePanelEms = 23.5f;
// The sliders of the bottom bar leave this many ems for the buttons on their right.
constexpr float kRightMargin = 13.5f;
// A bottom bar of this many ems has room for both sides of A/B in one row.
constexpr float kComparisonEms = 52;
// The demo has no end, so its slider covers this many seconds at a time.
constexpr double kEndlessSeconds = 60;

enum class Icon { play, pause, step_back, step_forward };

bool icon_button(Icon icon, const std::string& help) {
    ImGui::PushID(int(icon == Icon::pause ? Icon::play : icon));
    const bool pressed = ImGui::Button("##", {em(1.8f), 0});
    ImGui::PopID();
    tooltip(help);

    const ImVec2 middle = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) * 0.5f;
    const float flip = icon == Icon::step_back ? -1 : 1;
    const auto at = [&](float x, float y) { return middle + ImVec2(em(x * flip), em(y * flip)); };
    const ImU32 colour = ImGui::GetColorU32(ImGuiCol_Text);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (icon == Icon::play) {
        list.AddTriangleFilled(at(-0.3f, -0.42f), at(0.42f, 0), at(-0.3f, 0.42f), colour);
    } else if (icon == Icon::pause) {
        list.AddRectFilled(at(-0.32f, -0.38f), at(-0.1f, 0.38f), colour);
        list.AddRectFilled(at(0.1f, -0.38f), at(0.32f, 0.38f), colour);
    } else {
        list.AddTriangleFilled(at(-0.32f, -0.32f), at(0.18f, 0), at(-0.32f, 0.32f), colour);
        list.AddRectFilled(at(0.18f, -0.32f), at(0.32f, 0.32f), colour);
    }
    return pressed;
}

void begin_slider() {
    ImGui::SameLine(em(kRowLabelEms));
    ImGui::SetNextItemWidth(std::max(ImGui::GetContentRegionAvail().x - em(kRightMargin), em(4)));
}

void seek_slider(Playback& playback) {
    const SourceInfo& info = playback.info();
    int index = int(playback.index());
    const int page = std::max(int(kEndlessSeconds * info.rate), 1);
    const int last = int(playback.last_index().value_or((index / page + 1) * std::int64_t(page) - 1));
    std::string format = info.live ? "live" : "still";
    if (playback.can_seek()) {
        const std::string length =
            playback.last_index() ? " / " + clock_text(std::int64_t((last + 1) / info.rate)) : "";
        format = fmt::format("{}{}    frame %d",
                             clock_text(playback.frame() ? std::int64_t(playback.frame()->time) : 0), length);
    }
    begin_slider();
    if (ImGui::SliderInt("##time", &index, int(playback.first_index()), last, format.c_str(),
                         ImGuiSliderFlags_AlwaysClamp)) {
        playback.seek(index);
    }
    tooltip("The frame on show. Ctrl+click to type its number.");
}

void time_row(Playback& playback, WindowOptions& options) {
    const float gap = em(0.25f);
    if (icon_button(playback.playing ? Icon::pause : Icon::play, "Play or pause (Space)")) playback.toggle_pause();
    ImGui::BeginDisabled(!playback.can_seek());
    ImGui::SameLine(0, gap);
    if (icon_button(Icon::step_back, "The frame before (←)")) playback.step(-1);
    ImGui::SameLine(0, gap);
    if (icon_button(Icon::step_forward, "The next frame (→)")) playback.step(1);
    seek_slider(playback);
    ImGui::SameLine();
    if (toggle_button("Loop", options.loop, em(4.2f))) options.loop = !options.loop;
    tooltip("Start again at the end (L)");
    ImGui::EndDisabled();

    ImGui::SameLine();
    ImGui::BeginDisabled(!playback.info().open_sound);
    ImGui::SetNextItemWidth(-FLT_MIN);
    ImGui::SliderFloat("##volume", &options.volume, 0, 1, playback.info().open_sound ? "volume" : "no sound",
                       ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
    tooltip("The loudness of the source's sound.\n--volume");
    ImGui::EndDisabled();
}

void viewpoint_row(Choices& choices, const Player& player, Presenter& presenter) {
    const Parameter& declared = *choices.parameters().find("position");
    const auto least = float(declared.limits.min);
    const auto most = float(declared.limits.max);
    ImGui::AlignTextToFramePadding();
    text("Position");
    begin_slider();
    if (Camera camera = player.viewpoint(); ImGui::SliderFloat("##position", &camera.x, least, most, "%.2f")) {
        choices.move_viewpoint(camera);
    }
    tooltip(parameter_tooltip(declared));
    const Box slider{ImGui::GetItemRectMin(), ImGui::GetItemRectSize()};
    for (const int eye : {0, 1}) {
        if (slider.size.x < em(12)) break;  // The marks would run into the number.
        const ImVec2 mark = slider.at((float(eye) - least) / (most - least), 0.5f);
        ImGui::GetWindowDrawList()->AddText(mark - ImVec2(em(0.28f), em(0.5f)), kDimColour, eye == 0 ? "L" : "R");
    }

    bool& sweep = choices.settings.render.sweep;
    ImGui::SameLine();
    if (toggle_button("Sweep", sweep, em(4.2f))) sweep = !sweep;
    tooltip("Move the camera to and fro along --sweep-path (W)");
    ImGui::SameLine();
    if (toggle_button("A/B", choices.held.has_value(), em(3))) choices.toggle_wipe();
    tooltip("Hold the present settings on the left of a wipe, and change those on its right (B)");
    ImGui::SameLine();
    const char* label = ImGui::GetContentRegionAvail().x < em(3.6f) ? "Cut" : "Cut out";
    if (toggle_button(label, choices.cutting(), -FLT_MIN)) presenter.toggle_cut_out();
    tooltip("Drag a box around a subject, to see it alone, converge on it or save it (X, or Shift+drag)");
}

/// Lays out one side's name, preset, time and score, and how far those lie from the other side's if that is given.
void side_figures(const char* name, Preset preset, const Figures& own, const Figures* other) {
    const auto figure = [](const std::string& value, ImU32 colour, float gap) {
        ImGui::SameLine(0, em(gap));
        text(value, colour);
    };
    text(name, kAccentColour);
    figure(name_of(preset), kDimColour, 0.4f);
    if (own.milliseconds) figure(fmt::format("{:.1f} ms", *own.milliseconds), kTextColour, 0.7f);
    if (own.psnr) figure(score_text(own), kTextColour, 0.7f);
    const double gain = other && own.psnr && other->psnr ? *own.psnr - *other->psnr : 0;
    if (std::isfinite(gain) && std::abs(gain) >= 0.005)
        figure(fmt::format("{:+.2f}", gain), gain > 0 ? kFineColour : kErrorColour, 0.4f);
}

/// Lays out the two sides' figures in one row or, if the bar is `narrow`, in two.
void comparison_rows(Choices& choices, const Pictures& pictures, bool narrow) {
    constexpr float kButtonEms = 5.6f;
    const PictureSet& set = pictures.set();
    const PictureRequest& request = pictures.request();
    const std::string help = "A has the held settings, and B the present ones. The time is that of a whole frame. ";
    const ImVec2 below = ImGui::GetCursorPos() + ImVec2(0, float(1 + narrow) * ImGui::GetFrameHeightWithSpacing());
    ImGui::BeginGroup();
    ImGui::AlignTextToFramePadding();
    side_figures("A", request.held.value_or(*choices.held).preset, set.held_figures, nullptr);
    if (!narrow) ImGui::SameLine(em(kComparisonEms - kButtonEms) * 0.45f);
    ImGui::AlignTextToFramePadding();
    side_figures("B", request.settings.preset, set.figures, &set.held_figures);
    ImGui::EndGroup();
    tooltip(help + score_help(set));
    ImGui::SameLine(ImGui::GetContentRegionMax().x - em(narrow ? 2.6f : kButtonEms));
    if (toggle_button(narrow ? "Diff" : "Difference", choices.difference, -FLT_MIN)) choices.toggle_difference();
    tooltip("Show where A and B differ on this layer, in place of the wipe (Shift+B)");
    ImGui::SetCursorPos(below);
}

/// Lays out a button for each layer or, if those would not fit, a list.
void layer_choice(Layer& shown, float bar_height) {
    constexpr float kButtonsEms = 44;  // This leaves room for the status.
    const float top = std::floor((bar_height - ImGui::GetFrameHeight()) / 2);
    const bool as_list = ImGui::GetContentRegionAvail().x < em(kButtonsEms);
    ImGui::SetCursorPosY(top);
    if (as_list) {
        ImGui::SetNextItemWidth(em(7.5f));
        if (!ImGui::BeginCombo("##layer", info_of(shown).name, ImGuiComboFlags_HeightLarge)) return;
        for (std::size_t index = 0; index < kLayers.size(); ++index) {
            if (ImGui::Selectable(kLayers[index].name, shown == Layer(index))) shown = Layer(index);
        }
        return ImGui::EndCombo();
    }
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.15f), 0});
    ImGui::PushID("layers");
    for (std::size_t index = 0; index < kLayers.size(); ++index) {
        ImGui::SetCursorPosY(top);
        if (toggle_button(kLayers[index].name, shown == Layer(index))) shown = Layer(index);
        tooltip(fmt::format("{} ({})", kLayers[index].help, index + 1));
    }
    ImGui::PopID();
    ImGui::PopStyleVar();
}

}  // namespace

Controls::Controls(Viewer& viewer, MainWindow& window)
    : viewer_(viewer),
      window_(window),
      canvas_(viewer.choices, viewer.player, viewer.presenter, viewer.captures, viewer.notices),
      timing_(viewer.player, viewer.captures),
      menus_(viewer, window, canvas_),
      side_panel_(viewer.choices, viewer.player, viewer.presenter, timing_, menus_) {}

void Controls::lay_out() {
    take_input();
    Box rest{{0, 0}, ImGui::GetIO().DisplaySize};
    if (viewer_.choices.options.controls) {
        if (timing_.outdated()) timing_.refresh();
        rest.corner.y = top_bar();
        rest.size.y -= rest.corner.y;
        const float side = std::floor(std::min(em(kSidePanelEms), 0.45f * rest.size.x));
        rest.size.x -= side;
        side_panel_.lay_out({rest.at(1, 0), {side, rest.size.y}});
        rest.size.y -= bottom_bar(rest);
        if (menus_.welcomes()) lay_out_welcome(viewer_.choices, menus_, rest);
    }
    canvas_.lay_out(rest, window_.area());
    viewer_.presenter.knows_position = window_.knows_position();
    menus_.lay_out_dialogues();
    editing_ = ImGui::IsAnyItemActive();
    if (!editing_) viewer_.choices.finish_step();
}

float Controls::bottom_bar(Box area) {
    const bool exports = viewer_.exporter.running();
    const bool compares = viewer_.choices.held.has_value();
    const bool narrow = area.size.x < em(kComparisonEms);
    const int rows = 2 + exports + (compares ? 1 + narrow : 0);
    const ImGuiStyle& style = ImGui::GetStyle();
    const float height =
        float(rows) * ImGui::GetFrameHeightWithSpacing() - style.ItemSpacing.y + 2 * style.WindowPadding.y;
    begin_fixed("transport", {area.at(0, 1) - ImVec2(0, height), {area.size.x, height}});
    if (exports) export_row(viewer_.exporter);
    if (compares) comparison_rows(viewer_.choices, viewer_.presenter.pictures(), narrow);
    time_row(viewer_.player.playback(), viewer_.choices.options);
    viewpoint_row(viewer_.choices, viewer_.player, viewer_.presenter);
    ImGui::End();
    return height;
}

void Controls::take_input() {
    if (std::vector<std::string> files = window_.take_dropped_files(); !files.empty()) {
        std::ranges::sort(files);  // File managers drop files in any order; "left" sorts before "right".
        viewer_.open(files);
    }
    menus_.take_keys();
}

float Controls::top_bar() {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.5f), std::round(em(0.45f))});
    const float height = ImGui::GetFrameHeight();
    const bool open = ImGui::BeginMainMenuBar();
    ImGui::PopStyleVar();
    if (!open) return height;
    menus_.lay_out_entries();
    ImGui::Dummy({em(0.5f), 0});
    layer_choice(viewer_.choices.options.layer, height);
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
    const bool matches_in_gl = viewer_.choices.settings.backend.backend == Backend::gl;
    const char* backend = viewer_.player.device().is_cuda() ? "CUDA" : matches_in_gl ? "OpenGL" : "CPU";
    const Size size = viewer_.presenter.pictures().set().picture.size;
    std::string line = fmt::format("{}  ", backend);
    if (const Distribution& time = timing_.frame_time(); time.count > 0) line += fmt::format("{:.1f} ms  ", time.p50);
    // A narrow window has no room for the size, or even for the preset.
    const std::string preset = viewer_.presenter.preset_label();
    for (const std::string& start :
         {fmt::format("{}    {}x{}    ", preset, size.width, size.height), preset + "    "}) {
        if (ImGui::CalcTextSize((start + line).c_str()).x > ImGui::GetContentRegionAvail().x) continue;
        line = start + line;
        break;
    }
    right_aligned_text(line, kDimColour);
    if (const std::string reason = viewer_.presenter.preset_reason(); !reason.empty()) tooltip(reason);
}

std::string Controls::title() const {
    const Playback& playback = viewer_.player.playback();
    std::string title = printable(std::filesystem::path(playback.info().name).filename().string());
    if (!playback.playing && !playback.info().still) title += fmt::format(", frame {}", playback.frame()->index);
    if (const Exporter& exporter = viewer_.exporter; exporter.running()) {
        const std::optional<float> share = exporter.progress().share;
        title += share ? fmt::format(", exporting {:.0f}%", 100 * *share) : ", exporting";
    }
    return fmt::format("{} ({}, {}) - Midview", title, viewer_.presenter.preset_label(),
                       viewer_.choices.parameters().find("display")->text());
}

}  // namespace midview::ui
