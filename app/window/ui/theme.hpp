// The window's colours, font and spacing.
#pragma once

#include <imgui.h>

namespace midview::ui {

inline constexpr ImU32 kTextColour = IM_COL32(226, 229, 235, 255);
inline constexpr ImU32 kDimColour = IM_COL32(142, 149, 163, 255);
inline constexpr ImU32 kAccentColour = IM_COL32(74, 144, 226, 255);
inline constexpr ImU32 kFineColour = IM_COL32(110, 200, 130, 255);
inline constexpr ImU32 kWarningColour = IM_COL32(240, 190, 80, 255);
inline constexpr ImU32 kErrorColour = IM_COL32(250, 112, 102, 255);
/// Behind text that lies over the picture.
inline constexpr ImU32 kPlateColour = IM_COL32(16, 18, 22, 215);

/// Replaces the style and the font, so it is only called between frames.
void apply_theme(float scale);

/// A length in heights of the font, which is how all lengths follow the scale.
inline float em(float count) {
    return count * ImGui::GetFontSize();
}

}  // namespace midview::ui
