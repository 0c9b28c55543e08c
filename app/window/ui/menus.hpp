// The window's actions. Each is declared once, and its menu entry, its key and its line in the help come from there.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/window/screen/main_window.hpp"
#include "app/window/ui/canvas.hpp"
#include "app/window/ui/export_dialogue.hpp"
#include "app/window/window.hpp"

namespace midview::ui {

class Menus {
public:
    Menus(Viewer& viewer, MainWindow& window, Canvas& canvas);
    Menus(const Menus&) = delete;
    Menus& operator=(const Menus&) = delete;

    /// Runs the actions whose keys were pressed in this frame, unless a dialogue is open.
    void take_keys();
    /// Lays out the menus, inside ImGui's menu bar.
    void lay_out_entries() const;
    /// Lays out the list of keys and the dialogues, if they are open.
    void lay_out_dialogues();
    /// Returns whether the user has asked for a screenshot of the whole window since the last call.
    bool take_screenshot_request() { return std::exchange(screenshot_wanted_, false); }
    /// Returns whether the user has asked for the search box since the last call.
    bool take_search_request() { return std::exchange(search_wanted_, false); }

    /// These open the file chooser.
    void choose_input();
    void choose_truth();

    bool welcomes() const { return welcome_open_; }
    /// Closes the welcome card, for later runs too.
    void dismiss_welcome();

private:
    struct Shortcut {
        int key = 0;  ///< A GLFW key code, or 0 for no shortcut.
        int modifiers = 0;
        bool repeats = false;  ///< Whether the action repeats while the key is held.

        /// Returns the name that menus show, such as "Ctrl+S".
        std::string text() const;
    };

    struct Action {
        std::string menu;
        std::string label;
        Shortcut shortcut;
        std::function<void()> run;
        std::function<bool()> checked;       ///< Empty unless the action switches something on and off.
        std::function<bool()> enabled = {};  ///< Empty if the menu always offers the action.
    };

    void declare_file_menu();
    void declare_edit_menu();
    void declare_play_menu();
    void declare_view_menu();
    void declare_show_menu();
    void declare_capture_menu();
    void declare_help_menu();
    /// Adds an action to the last of `menus_`.
    void add(std::string label, Shortcut shortcut, std::function<void()> run, std::function<bool()> checked = {});
    void add_switch(std::string label, Shortcut shortcut, bool& value);
    /// Moves the choice parameter of that name `step` places on, wrapping around.
    void cycle(const char* choice, int step);
    /// Returns an action that calls `save` once the picture is no draft.
    std::function<void()> as_capture(std::function<void()> save);
    void take_key(KeyPress press) const;
    void lay_out_recent() const;
    void lay_out_help();

    Viewer& viewer_;
    MainWindow& window_;
    Canvas& canvas_;
    FileChooser chooser_;
    ExportDialogue export_;
    std::vector<std::string> menus_;
    std::vector<Action> actions_;
    bool help_open_ = false;
    bool welcome_open_;
    bool search_wanted_ = false;
    bool screenshot_wanted_ = false;
};

}  // namespace midview::ui
