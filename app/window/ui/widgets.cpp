#include "app/window/ui/widgets.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace midview::ui {

void begin_fixed(const char* name, Box box, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(box.corner);
    ImGui::SetNextWindowSize(box.size);
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                     ImGuiWindowFlags_NoBringToFrontOnFocus);
}

void text(const std::string& line, ImU32 colour) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(line.c_str());
    ImGui::PopStyleColor();
}

void wrapped_text(const std::string& paragraph, ImU32 colour) {
    ImGui::PushTextWrapPos();
    text(paragraph, colour);
    ImGui::PopTextWrapPos();
}

void right_aligned_text(const std::string& line, ImU32 colour) {
    const float spare = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(line.c_str()).x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(spare, 0.0f));
    text(line, colour);
}

void tooltip(const std::string& help) {
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(24));
    text(help);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

Box draw_plate(ImVec2 size, ImVec2 anchor, ImVec2 pivot) {
    const ImVec2 corner(std::floor(anchor.x - size.x * pivot.x), std::floor(anchor.y - size.y * pivot.y));
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, kPlateColour, em(0.3f));
    return {corner, size};
}

Box plate(const std::string& paragraph, ImVec2 anchor, ImVec2 pivot, ImU32 colour, float wrap_width) {
    const ImVec2 margin(em(0.6f), em(0.35f));
    const ImVec2 size = ImGui::CalcTextSize(paragraph.c_str(), nullptr, false, wrap_width) + margin * 2;
    const Box box = draw_plate(size, anchor, pivot);
    ImGui::GetWindowDrawList()->AddText(nullptr, 0, box.corner + margin, colour, paragraph.c_str(), nullptr,
                                        wrap_width);
    return box;
}

bool toggle_button(const char* label, bool on, float width) {
    const ImU32 lit = ImGui::GetColorU32(ImGuiCol_ButtonActive);
    ImGui::PushStyleColor(ImGuiCol_Button, on ? lit : ImGui::GetColorU32(ImGuiCol_Button));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, on ? lit : ImGui::GetColorU32(ImGuiCol_ButtonHovered));
    const bool pressed = ImGui::Button(label, {width, 0});
    ImGui::PopStyleColor(2);
    return pressed;
}

float share_of_row(int count) {
    const float gaps = float(count - 1) * ImGui::GetStyle().ItemSpacing.x;
    return std::floor((ImGui::GetContentRegionAvail().x - gaps) / float(count));
}

void row_label(const std::string& label) {
    const float start = ImGui::GetCursorPosX();
    const float width = std::floor(0.48f * ImGui::GetContentRegionAvail().x);
    ImGui::AlignTextToFramePadding();
    text(label);
    ImGui::SameLine(start + width);
    ImGui::SetNextItemWidth(-FLT_MIN);
}

std::string as_label(std::string name) {
    std::ranges::replace(name, '-', ' ');
    name.front() = char(std::toupper(name.front()));
    return name;
}

}  // namespace midview::ui
