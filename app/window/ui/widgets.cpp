#include "app/window/ui/widgets.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <span>
#include <string>

#include "core/text.hpp"

namespace midview::ui {
namespace {

constexpr float kFontPixels = 15;

/// Returns the path of DejaVu Sans where Debian, Fedora or Arch keep it, or in the user's own fonts. The path is empty
/// if the font is not installed.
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
    // The ranges are Latin, Greek and Cyrillic for file names, then punctuation, arrows and the replacement character.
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

ImVec2 tooltip_corner(ImVec2 size) {
    const ImVec2 first = ImGui::GetItemRectMin();
    const ImVec2 last = ImGui::GetItemRectMax();
    const ImVec2 most = ImGui::GetIO().DisplaySize - size;
    const float gap = em(0.4f);
    const float beside = ImGui::GetWindowPos().x - ImGui::GetStyle().WindowPadding.x - gap - size.x;
    if (beside >= 0) return {beside, std::min(first.y, most.y)};
    const float above = ImGui::GetWindowPos().y - gap - size.y;
    return {std::max(std::min(first.x, most.x), 0.0f), above >= 0               ? above
                                                       : last.y + gap <= most.y ? last.y + gap
                                                                                : first.y - gap - size.y};
}

/// Returns the text with U+FFFD for what ImGui's fields cannot hold: invalid UTF-8, and characters above U+FFFF.
std::string editable(const std::string& bytes) {
    const std::string valid = printable(bytes);
    std::string text;
    for (std::size_t at = 0; at < valid.size();) {
        const bool four_bytes = static_cast<unsigned char>(valid[at]) >= 0xF0;
        text += four_bytes ? "\uFFFD" : valid.substr(at, 1);
        at += four_bytes ? 4 : 1;
    }
    return text;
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
    const float wrap_width = em(24);
    const ImVec2 padding = ImGui::GetStyle().WindowPadding;
    const ImVec2 size = ImGui::CalcTextSize(help.c_str(), nullptr, false, wrap_width) + padding * 2;
    ImGui::SetNextWindowPos(tooltip_corner(size));
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(padding.x + wrap_width);
    text(help);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

Box draw_backdrop(ImVec2 size, ImVec2 anchor, ImVec2 pivot) {
    const ImVec2 corner(std::floor(anchor.x - size.x * pivot.x), std::floor(anchor.y - size.y * pivot.y));
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, kBackdropColour, em(0.3f));
    return {corner, size};
}

Box caption(const std::string& paragraph, ImVec2 anchor, ImVec2 pivot, ImU32 colour, float wrap_width) {
    const ImVec2 margin(em(0.6f), em(0.35f));
    const ImVec2 size = ImGui::CalcTextSize(paragraph.c_str(), nullptr, false, wrap_width) + margin * 2;
    const Box box = draw_backdrop(size, anchor, pivot);
    ImGui::GetWindowDrawList()->AddText(nullptr, 0, box.corner + margin, colour, paragraph.c_str(), nullptr,
                                        wrap_width);
    return box;
}

bool toggle_button(const char* label, bool on, float width) {
    const ImU32 lit = ImGui::GetColorU32(ImGuiCol_ButtonActive);
    ImGui::PushStyleColor(ImGuiCol_Button, on ? lit : ImGui::GetColorU32(ImGuiCol_Button));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, on ? lit : ImGui::GetColorU32(ImGuiCol_ButtonHovered));
    // Padding would push the label of a narrow button off its centre.
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {width == 0 ? padding.x : 0, padding.y});
    const bool pressed = ImGui::Button(label, {width, 0});
    ImGui::PopStyleVar();
    ImGui::PopStyleColor(2);
    return pressed;
}

float equal_width(int count) {
    const float gaps = float(count - 1) * ImGui::GetStyle().ItemSpacing.x;
    return std::floor((ImGui::GetContentRegionAvail().x - gaps) / float(count));
}

bool text_field(const char* id, const std::string& hint, std::string& value, ImGuiInputTextFlags flags) {
    const std::string shown = editable(value);
    std::string edited = shown;
    const bool result = ImGui::InputTextWithHint(id, hint.c_str(), &edited, flags);
    if (edited != shown) value = edited;
    return result;
}

bool enter_is_pressed() {
#if IMGUI_VERSION_NUM < 18700
    constexpr ImGuiKey kKeypadEnter = ImGuiKey_KeyPadEnter;
#else
    constexpr ImGuiKey kKeypadEnter = ImGuiKey_KeypadEnter;
#endif
    const auto pressed = [](ImGuiKey key) { return ImGui::IsKeyPressed(ImGuiKey(ImGui::GetKeyIndex(key)), false); };
    return pressed(ImGuiKey_Enter) || pressed(kKeypadEnter);
}

bool escape_is_pressed() {
    return ImGui::IsKeyPressed(ImGuiKey(ImGui::GetKeyIndex(ImGuiKey_Escape)));
}

void begin_labelled_row(const std::string& label, ImU32 colour) {
    const float start = ImGui::GetCursorPosX();
    const float width = std::floor(0.51f * ImGui::GetContentRegionAvail().x);
    ImGui::AlignTextToFramePadding();
    text(label, colour);
    ImGui::SameLine(start + width);
    ImGui::SetNextItemWidth(-FLT_MIN);
}

std::string as_label(std::string name) {
    std::ranges::replace(name, '-', ' ');
    name.front() = char(std::toupper(name.front()));
    for (const std::string_view acronym : {"Sbs", " sbs", "Tb", " tb", "Rgbd", "Bp ", "Sad "}) {
        const std::size_t start = name.find(acronym);
        if (start == std::string::npos) continue;
        for (char& letter : std::span(name).subspan(start, acronym.size())) letter = char(std::toupper(letter));
    }
    return name;
}

std::string parameter_tooltip(const Parameter& parameter) {
    using Kind = Parameter::Kind;
    const bool has_form = parameter.kind == Kind::text || parameter.kind == Kind::list || parameter.kind == Kind::size;
    return fmt::format("{}.\n--{} {}", parameter.help, parameter.name, has_form ? parameter.unit : "");
}

}  // namespace midview::ui
