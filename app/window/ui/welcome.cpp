#include "app/window/ui/welcome.hpp"

#include "app/window/ui/parameter_control.hpp"

namespace midview::ui {
namespace {

constexpr float kTextEms = 30;
constexpr float kControlEms = 7.5f;
constexpr float kPaddingEms = 1;
constexpr float kLeastAreaHeightEms = 14;

/// Starts a row with a step's name and its explanation, and leaves the cursor where its control goes.
void step(const char* name, const char* explanation) {
    ImGui::AlignTextToFramePadding();
    text(name, kAccentColour);
    ImGui::SameLine(em(kPaddingEms + 8.3f));
    text(explanation);
    ImGui::SameLine(em(kPaddingEms + kTextEms));
}

}  // namespace

void lay_out_welcome(Choices& choices, Menus& menus, Box area) {
    const float width = em(kTextEms + kControlEms + 2 * kPaddingEms);
    if (area.size.x < width) area.size.x = ImGui::GetIO().DisplaySize.x;
    if (area.size.x < width || area.size.y < em(kLeastAreaHeightEms)) return;
    ImGui::SetNextWindowPos(area.at(0.5f, 1) - ImVec2(0, em(2.8f)), ImGuiCond_Always, {0.5f, 1});
    ImGui::SetNextWindowSize({width, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(kPaddingEms), em(0.8f)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.4f));
    ImGui::Begin("welcome", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleVar(2);
    text("Midview draws new viewpoints from a stereo photograph, film or camera.");
    ImGui::Spacing();
    step("Open", "Drop a file on this window, or a left and a right.");
    if (ImGui::Button("Open…", {-FLT_MIN, 0})) menus.choose_input();
    step("Look around", "Drag the picture. Ctrl+wheel moves in and out.");
    ImGui::Dummy({0, ImGui::GetFrameHeight()});
    step("Choose a display", "Coloured glasses, a 3D TV, a Looking Glass…");
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (const auto display = ParameterControl().lay_out(*choices.parameters().find("display")))
        choices.set("display", *display);
    ImGui::Spacing();
    ImGui::AlignTextToFramePadding();
    text("Ctrl+E exports what you see, and F1 lists all keys.", kDimColour);
    ImGui::SameLine(em(kPaddingEms + kTextEms));
    if (toggle_button("Got it", true, -FLT_MIN)) menus.dismiss_welcome();
    ImGui::End();
}

}  // namespace midview::ui
