#include "app/window/ui/actions.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "app/window/ui/widgets.hpp"

namespace midview::ui {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 8> kMouseHelp = {{
    {"Drag", "Move the viewpoint"},
    {"Click", "Converge on that point"},
    {"Shift+drag", "Cut out the subject in a box"},
    {"Wheel", "Zoom"},
    {"Right drag", "Pan"},
    {"Ctrl+click", "Type a slider's value"},
    {"Drop files", "Open an input, two eyes,"},
    {"", "settings or a visual.json"},
}};

std::string key_name(int key) {
    static const std::map<int, std::string> kNames = {
        {GLFW_KEY_SPACE, "Space"}, {GLFW_KEY_TAB, "Tab"}, {GLFW_KEY_HOME, "Home"}, {GLFW_KEY_ESCAPE, "Esc"},
        {GLFW_KEY_LEFT, "←"},      {GLFW_KEY_RIGHT, "→"}, {GLFW_KEY_F1, "F1"},     {GLFW_KEY_F11, "F11"}};
    const auto found = kNames.find(key);
    return found == kNames.end() ? std::string(1, char(key)) : found->second;  // GLFW numbers the others as ASCII does.
}

void help_line(const std::string& key, const std::string& meaning) {
    text(key, kAccentColour);
    ImGui::SameLine(em(6.2f));
    text(meaning);
}

void help_heading(const std::string& heading) {
    ImGui::Spacing();
    text(heading, kDimColour);
}

}  // namespace

std::string Shortcut::text() const {
    if (key == 0) return "";
    return std::string(modifiers & GLFW_MOD_CONTROL ? "Ctrl+" : "") + (modifiers & GLFW_MOD_SHIFT ? "Shift+" : "") +
           key_name(key);
}

void Actions::add(std::string label, Shortcut shortcut, std::function<void()> run, std::function<bool()> checked) {
    actions_.push_back({menus_.back(), std::move(label), shortcut, std::move(run), std::move(checked)});
}

void Actions::add_switch(std::string label, Shortcut shortcut, bool& value) {
    add(
        std::move(label), shortcut, [&value] { value = !value; }, [&value] { return value; });
}

void Actions::press(KeyPress press) const {
    for (const Action& action : actions_) {
        const Shortcut& wanted = action.shortcut;
        if (wanted.key == press.key && wanted.modifiers == press.modifiers && (wanted.repeats || !press.repeated)) {
            action.run();
        }
    }
}

void Actions::lay_out_menus() const {
    for (const std::string& menu : menus_) {
        if (!ImGui::BeginMenu(menu.c_str())) continue;
        for (const Action& action : actions_) {
            if (action.menu != menu) continue;
            const bool checked = action.checked && action.checked();
            if (ImGui::MenuItem(action.label.c_str(), action.shortcut.text().c_str(), checked)) action.run();
        }
        ImGui::EndMenu();
    }
}

void Actions::lay_out_help(bool& open) const {
    constexpr int kColumns = 3;
    ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize * 0.5f, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(1.2f), em(0.8f)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    ImGui::Begin("Keys", &open,
                 ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar(2);

    const std::size_t column_lines = (actions_.size() + kMouseHelp.size()) / kColumns;
    std::size_t lines = kMouseHelp.size();
    ImGui::BeginGroup();
    help_heading("Mouse");
    for (const auto& [gesture, meaning] : kMouseHelp) help_line(gesture, meaning);
    for (const std::string& menu : menus_) {
        if (lines + std::ranges::count(actions_, menu, &Action::menu) / 2 > column_lines) {
            ImGui::EndGroup();
            ImGui::SameLine(0, em(2));
            ImGui::BeginGroup();
            lines = 0;
        }
        help_heading(menu);
        for (const Action& action : actions_) {
            if (action.menu != menu || action.shortcut.key == 0) continue;
            help_line(action.shortcut.text(), action.label);
            ++lines;
        }
    }
    ImGui::EndGroup();
    ImGui::End();
}

}  // namespace midview::ui
