// An action is declared once. Its menu entry, its key and its line in the help all come from that declaration.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/window/screen/main_window.hpp"

namespace midview::ui {

struct Shortcut {
    int key = 0;  ///< GLFW's; 0 for none.
    int modifiers = 0;
    bool repeats = false;  ///< While the key is held.

    /// Such as "Ctrl+S".
    std::string text() const;
};

struct Action {
    std::string menu;
    std::string label;
    Shortcut shortcut;
    std::function<void()> run;
    std::function<bool()> checked = {};  ///< For something that is on or off.
};

class Actions {
public:
    /// Names the menu that the following actions stand in.
    void menu(std::string name) { menus_.push_back(std::move(name)); }
    void add(std::string label, Shortcut shortcut, std::function<void()> run, std::function<bool()> checked = {});
    void add_switch(std::string label, Shortcut shortcut, bool& value);

    void press(KeyPress press) const;
    /// Within ImGui's menu bar.
    void lay_out_menus() const;
    /// The overlay that lists the keys.
    void lay_out_help(bool& open) const;

private:
    std::vector<std::string> menus_;
    std::vector<Action> actions_;
};

}  // namespace midview::ui
