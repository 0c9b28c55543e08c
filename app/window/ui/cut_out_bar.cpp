#include "app/window/ui/cut_out_bar.hpp"

namespace midview::ui {
namespace {

constexpr float kButtonEms = 5.5f;

bool button(const char* label, const char* help) {
    ImGui::SameLine();
    const bool pressed = ImGui::Button(label, {em(kButtonEms), 0});
    tooltip(help);
    return pressed;
}

void buttons(Viewer& viewer, float disparity, ImVec2 foot) {
    const std::string label = fmt::format("Cut-out at {:.1f} px", disparity);
    const ImVec2 margin(em(0.6f), em(0.35f));
    const float width = ImGui::CalcTextSize(label.c_str()).x + 3 * (em(kButtonEms) + ImGui::GetStyle().ItemSpacing.x);
    const Box box = draw_plate(ImVec2(width, ImGui::GetFrameHeight()) + margin * 2, foot, {0.5f, 1});
    ImGui::SetCursorScreenPos(box.corner + margin);
    ImGui::AlignTextToFramePadding();
    text(label);
    if (button("Converge", "Put the subject in the screen's plane, where it stands still in a sweep (Shift+C)")) {
        viewer.converge_on_cut_out();
    }
    if (button("Save", "As the left eye sees it, in a transparent PNG (Shift+X)")) {
        viewer.captures.save_cut_out(viewer.pictures());
    }
    if (button("Clear", "Show the whole picture again (Esc)")) viewer.clear_cut_out();
}

}  // namespace

void cut_out_bar(Viewer& viewer, Box area) {
    if (!viewer.cutting()) return;
    const ImVec2 foot = area.at(0.5f, 1) - ImVec2(0, em(2.8f));
    const auto say = [&](const char* message, ImU32 colour) {
        plate(message, foot, {0.5f, 1}, colour, 0.8f * area.size.x);
    };
    const Pictures& pictures = viewer.pictures();
    if (viewer.awaits_box()) return say("Drag a box around the subject, with a little room to spare", kTextColour);
    if (viewer.cut_box() != pictures.request().cut_box) return say("Cutting…", kTextColour);
    if (const std::optional<float> disparity = pictures.set().cut_out_disparity)
        return buttons(viewer, *disparity, foot);
    say("Nothing in that box stands out. Shift+drag another, or press Esc.", kWarningColour);
}

}  // namespace midview::ui
