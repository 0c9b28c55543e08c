// The window's theme, and the small widgets that its panels share. Texts are shown literally, even with % or ## in
// them.
#pragma once

#include <imgui.h>

#include <string>

#include "core/parameters.hpp"

namespace midview::ui {

inline constexpr ImU32 kTextColour = IM_COL32(226, 229, 235, 255);
inline constexpr ImU32 kDimColour = IM_COL32(142, 149, 163, 255);
inline constexpr ImU32 kAccentColour = IM_COL32(74, 144, 226, 255);
inline constexpr ImU32 kFineColour = IM_COL32(110, 200, 130, 255);
inline constexpr ImU32 kWarningColour = IM_COL32(240, 190, 80, 255);
inline constexpr ImU32 kErrorColour = IM_COL32(250, 112, 102, 255);
/// The colour of a setting that differs from the preset.
inline constexpr ImU32 kChangedColour = kWarningColour;
/// The colour behind text that lies over the picture.
inline constexpr ImU32 kBackdropColour = IM_COL32(16, 18, 22, 215);

/// The rows under the picture have labels of this width.
inline constexpr float kRowLabelEms = 7.5f;

/// Replaces ImGui's style and font. Call it only between frames.
void apply_theme(float scale);

/// Converts font heights to ImGui's units. Lengths are given this way so that they follow the UI scale.
inline float em(float count) {
    return count * ImGui::GetFontSize();
}

inline ImVec2 operator+(ImVec2 a, ImVec2 b) {
    return {a.x + b.x, a.y + b.y};
}
inline ImVec2 operator-(ImVec2 a, ImVec2 b) {
    return {a.x - b.x, a.y - b.y};
}
inline ImVec2 operator*(ImVec2 a, float factor) {
    return {a.x * factor, a.y * factor};
}

/// A rectangle of the window, in ImGui's units.
struct Box {
    ImVec2 corner;
    ImVec2 size;

    /// Returns the point at those fractions of the width and the height.
    ImVec2 at(float across, float down) const { return corner + ImVec2(size.x * across, size.y * down); }
};

/// Begins an undecorated ImGui window that fills the box. ImGui::End() closes it.
void begin_fixed(const char* name, Box box, ImGuiWindowFlags flags = 0);

void text(const std::string& line, ImU32 colour = kTextColour);
void wrapped_text(const std::string& paragraph, ImU32 colour = kTextColour);
void right_aligned_text(const std::string& line, ImU32 colour = kTextColour);
/// Gives the last item a tooltip, which lies left of the item's panel or above it if there is room, and never on the
/// item.
void tooltip(const std::string& help);

/// Draws a dark rounded rectangle and returns its box. The point `pivot`, in fractions of its size, lies at `anchor`.
Box draw_backdrop(ImVec2 size, ImVec2 anchor, ImVec2 pivot);
/// Draws text on a backdrop, which is placed as draw_backdrop() places it, and returns the backdrop's box.
Box caption(const std::string& paragraph, ImVec2 anchor, ImVec2 pivot, ImU32 colour = kTextColour,
            float wrap_width = 0);

/// Lays out a button that is lit while it is `on`, and returns whether it was pressed.
bool toggle_button(const char* label, bool on, float width = 0);
/// Returns the width that each of `count` items gets if they share the rest of the row.
float equal_width(int count);

/// Lays out a text field, and returns what ImGui's own does. A file name in it keeps its bytes until it is edited, even
/// those that the field shows as U+FFFD.
bool text_field(const char* id, const std::string& hint, std::string& value, ImGuiInputTextFlags flags = 0);

/// These return whether the key went down in this frame. Holding Enter does not count again.
bool escape_is_pressed();
bool enter_is_pressed();

/// Starts a row with a label, and sizes the next item to fill it.
void begin_labelled_row(const std::string& label, ImU32 colour = kTextColour);
/// Turns a parameter's name into a label: "sweep-period" becomes "Sweep period".
std::string as_label(std::string name);
/// Returns a parameter's help and its flag.
std::string parameter_tooltip(const Parameter& parameter);

}  // namespace midview::ui
