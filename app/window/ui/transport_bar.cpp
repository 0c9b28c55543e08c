#include "app/window/ui/transport_bar.hpp"

#include <algorithm>
#include <cmath>

#include "app/window/ui/parameter_rows.hpp"

namespace midview::ui {
namespace {

// Both rows have their slider between these margins, in ems.
constexpr float kLeftMargin = 7.5f;
constexpr float kRightMargin = 13.5f;
// The demo has no end, so its slider covers this many seconds at a time.
constexpr double kEndlessSeconds = 60;

enum class Icon { play, pause, step_back, step_on };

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

std::string clock_text(double seconds) {
    const auto whole = std::int64_t(seconds);
    if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

void begin_slider() {
    ImGui::SameLine(em(kLeftMargin));
    ImGui::SetNextItemWidth(std::max(ImGui::GetContentRegionAvail().x - em(kRightMargin), em(4)));
}

void seek_slider(Playback& playback) {
    const SourceInfo& info = playback.info();
    int index = int(playback.index());
    const int page = std::max(int(kEndlessSeconds * info.rate), 1);
    const int last = int(playback.last_index().value_or((index / page + 1) * std::int64_t(page) - 1));
    std::string format = info.live ? "live" : "still";
    if (playback.can_seek()) {
        const std::string length = playback.last_index() ? " / " + clock_text((last + 1) / info.rate) : "";
        format = fmt::format("{}{}    frame %d", clock_text(playback.frame() ? playback.frame()->time : 0), length);
    }
    begin_slider();
    if (ImGui::SliderInt("##time", &index, int(playback.first_index()), last, format.c_str(),
                         ImGuiSliderFlags_AlwaysClamp)) {
        playback.seek(index);
    }
    tooltip("The frame on show. Ctrl+click to type its number.");
}

void time_row(Viewer& viewer) {
    Playback& playback = viewer.playback();
    const float gap = em(0.25f);
    if (icon_button(playback.playing ? Icon::pause : Icon::play, "Play or pause (Space)")) playback.toggle_pause();
    ImGui::BeginDisabled(!playback.can_seek());
    ImGui::SameLine(0, gap);
    if (icon_button(Icon::step_back, "The frame before (←)")) playback.step(-1);
    ImGui::SameLine(0, gap);
    if (icon_button(Icon::step_on, "The next frame (→)")) playback.step(1);
    seek_slider(playback);
    ImGui::SameLine();
    if (toggle_button("Loop", viewer.options.loop, em(4.2f))) viewer.options.loop = !viewer.options.loop;
    tooltip("Start again at the end (L)");
    ImGui::EndDisabled();

    ImGui::SameLine();
    ImGui::BeginDisabled(!playback.info().open_sound);
    ImGui::SetNextItemWidth(-FLT_MIN);
    ImGui::SliderFloat("##volume", &viewer.options.volume, 0, 1, playback.info().open_sound ? "volume" : "no sound",
                       ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
    tooltip("The loudness of the source's sound.\n--volume");
    ImGui::EndDisabled();
}

void viewpoint_row(Viewer& viewer) {
    const Parameter& declared = *viewer.parameters().find("position");
    const auto least = float(declared.limits.min);
    const auto most = float(declared.limits.max);
    ImGui::AlignTextToFramePadding();
    text("Position");
    begin_slider();
    if (float position = viewer.viewpoint(); ImGui::SliderFloat("##position", &position, least, most, "%.2f")) {
        viewer.move_viewpoint(position);
    }
    tooltip(parameter_tooltip(declared));
    const Box slider{ImGui::GetItemRectMin(), ImGui::GetItemRectSize()};
    for (const int eye : {0, 1}) {
        const ImVec2 mark = slider.at((float(eye) - least) / (most - least), 0.5f);
        ImGui::GetWindowDrawList()->AddText(mark - ImVec2(em(0.28f), em(0.5f)), kDimColour, eye == 0 ? "L" : "R");
    }

    bool& sweep = viewer.settings.render.sweep;
    ImGui::SameLine();
    if (toggle_button("Sweep", sweep, em(4.2f))) sweep = !sweep;
    tooltip("Swing the camera from side to side (W)");
    ImGui::SameLine();
    if (toggle_button("A/B", viewer.held.has_value(), em(3))) viewer.toggle_wipe();
    tooltip("Hold the present settings on the left of a wipe, and change those on its right (B)");
    ImGui::SameLine();
    if (toggle_button("Cut out", viewer.cutting(), -FLT_MIN)) viewer.toggle_cut_out();
    tooltip("Drag a box around a subject, to see it alone, converge on it or save it (X, or Shift+drag)");
}

}  // namespace

float transport_bar_height() {
    const ImGuiStyle& style = ImGui::GetStyle();
    return 2 * ImGui::GetFrameHeight() + style.ItemSpacing.y + 2 * style.WindowPadding.y;
}

void transport_bar(Viewer& viewer, Box box) {
    begin_fixed("transport", box);
    time_row(viewer);
    viewpoint_row(viewer);
    ImGui::End();
}

}  // namespace midview::ui
