#include "app/window/ui/theme.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <string>

namespace midview::ui {
namespace {

constexpr float kFontPixels = 15;

/// Where Debian, Fedora and Arch keep it, or where a user without root would. Empty if it is nowhere.
std::string find_font() {
    const char* home = std::getenv("HOME");
    for (const std::string& folder : std::initializer_list<std::string>{
             "/usr/share/fonts/truetype/dejavu", "/usr/share/fonts/dejavu-sans-fonts", "/usr/share/fonts/TTF",
             std::string(home ? home : "") + "/.local/share/fonts"}) {
        if (std::string file = folder + "/DejaVuSans.ttf"; access(file.c_str(), R_OK) == 0) return file;
    }
    return "";
}

void load_font(float scale) {
    // Latin, Greek and Cyrillic for the names of files; then punctuation, arrows and the mark for what is no text.
    static constexpr ImWchar kRanges[] = {0x20, 0x17F, 0x370, 0x4FF, 0x2010, 0x2026, 0x2190, 0x2193, 0xFFFD, 0xFFFD, 0};
    ImFontAtlas& fonts = *ImGui::GetIO().Fonts;
    fonts.Clear();
    ImFontConfig config;
    config.SizePixels = std::round(kFontPixels * scale);
    if (const std::string file = find_font(); !file.empty()) {
        fonts.AddFontFromFileTTF(file.c_str(), config.SizePixels, &config, kRanges);
    } else {
        fonts.AddFontDefault(&config);
    }
}

void set_colours(ImGuiStyle& style) {
    const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> uses) {
        for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
    };
    set(kTextColour, {ImGuiCol_Text});
    set(kDimColour, {ImGuiCol_TextDisabled});
    set(IM_COL32(27, 29, 35, 255), {ImGuiCol_WindowBg, ImGuiCol_MenuBarBg, ImGuiCol_Tab});
    set(IM_COL32(35, 38, 46, 255), {ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
    set(IM_COL32(44, 48, 58, 255), {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_TableHeaderBg});
    set(IM_COL32(58, 64, 78, 255), {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered,
                                    ImGuiCol_TabHovered, ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab});
    set(IM_COL32(46, 86, 138, 255),
        {ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TabActive});
    set(IM_COL32(74, 144, 226, 170), {ImGuiCol_SliderGrab});
    set(kAccentColour, {ImGuiCol_SliderGrabActive, ImGuiCol_CheckMark});
    set(IM_COL32(0, 0, 0, 0), {ImGuiCol_ScrollbarBg});
    set(IM_COL32(0, 0, 0, 140), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace

void apply_theme(float scale) {
    load_font(scale);
    ImGuiStyle style;
    style.WindowPadding = {10, 8};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {8, 6};
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = style.TabRounding = style.PopupRounding = 4;
    style.ScrollbarSize = 10;
    style.GrabMinSize = 10;
    set_colours(style);
    style.ScaleAllSizes(scale);
    ImGui::GetStyle() = style;
}

}  // namespace midview::ui
