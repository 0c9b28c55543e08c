// Small pieces that the panels share. Texts are shown as they are, whatever % or ## they hold.
#pragma once

#include <imgui.h>

#include <string>

#include "app/window/ui/theme.hpp"

namespace midview::ui {

inline ImVec2 operator+(ImVec2 a, ImVec2 b) {
    return {a.x + b.x, a.y + b.y};
}
inline ImVec2 operator-(ImVec2 a, ImVec2 b) {
    return {a.x - b.x, a.y - b.y};
}
inline ImVec2 operator*(ImVec2 a, float factor) {
    return {a.x * factor, a.y * factor};
}

/// A part of the window, in ImGui's units.
struct Box {
    ImVec2 corner;
    ImVec2 size;

    /// The point that lies that share of the way across and down.
    ImVec2 at(float across, float down) const { return corner + ImVec2(size.x * across, size.y * down); }
};

/// A fixed ImGui window that fills the box; ImGui::End() closes it.
void begin_fixed(const char* name, Box box, ImGuiWindowFlags flags = 0);

void text(const std::string& line, ImU32 colour = kTextColour);
void wrapped_text(const std::string& paragraph, ImU32 colour = kTextColour);
void right_aligned_text(const std::string& line, ImU32 colour = kTextColour);
/// For the last item.
void tooltip(const std::string& help);

/// A dark plate, whose point `pivot` (as Box::at counts) lies at `anchor`. Returns where it lies.
Box draw_plate(ImVec2 size, ImVec2 anchor, ImVec2 pivot);
/// Text on such a plate.
Box plate(const std::string& paragraph, ImVec2 anchor, ImVec2 pivot, ImU32 colour = kTextColour, float wrap_width = 0);

/// A button that is lit while it is `on`.
bool toggle_button(const char* label, bool on, float width = 0);
/// The width of each of that many items in the rest of the row.
float share_of_row(int count);

/// Starts a row with a label, and sizes the next item to fill it.
void row_label(const std::string& label);
/// "sweep-period" as "Sweep period".
std::string as_label(std::string name);

}  // namespace midview::ui
