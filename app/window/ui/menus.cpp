// The menus of Controls, and with them the keys.
#include <algorithm>
#include <cmath>

#include "app/window/ui/controls.hpp"

namespace midview::ui {
namespace {

constexpr int kCtrl = GLFW_MOD_CONTROL;
constexpr int kShift = GLFW_MOD_SHIFT;

constexpr double kJumpSeconds = 5;
constexpr float kViewpointStep = 0.05f;
constexpr float kZoomStep = 1.5f;

using Paths = std::vector<std::string>;

}  // namespace

void Controls::declare_file_menu() {
    actions_.menu("File");
    actions_.add("Open…", {GLFW_KEY_O, kCtrl}, [this] {
        chooser_.open({.title = "Open a stereo input",
                       .verb = "Open",
                       .hint = "A file, frame%03d.png, a URL, camera:0 or demo",
                       .takes_pair = true,
                       .done = [this](const Paths& paths) { viewer_.open(paths); }});
    });
    actions_.add("Load settings…", {GLFW_KEY_L, kCtrl}, [this] {
        chooser_.open({.title = "Load settings",
                       .verb = "Load",
                       .hint = "settings.toml",
                       .extension = ".toml",
                       .done = [this](const Paths& paths) { viewer_.load_settings(paths.front()); }});
    });
    actions_.add("Save settings…", {GLFW_KEY_S, kCtrl}, [this] {
        chooser_.open({.title = "Save settings",
                       .verb = "Save",
                       .hint = "settings.toml",
                       .extension = ".toml",
                       .saves = true,
                       .done = [this](const Paths& paths) { viewer_.save_settings(paths.front()); }});
    });
    actions_.add("Copy as command line", {GLFW_KEY_C, kCtrl}, [this] {
        viewer_.notices.attempt([&] {
            const std::string line = viewer_.command_line();
            ImGui::SetClipboardText(line.c_str());
            viewer_.notices.tell("copied: " + line);
        });
    });
    actions_.add("Quit", {GLFW_KEY_Q, kCtrl}, [this] { window_.close(); });
}

void Controls::declare_play_menu() {
    const auto jump = [this](int direction) {
        Playback& playback = viewer_.playback();
        playback.seek(playback.index() + direction * std::llround(std::ceil(kJumpSeconds * playback.info().rate)));
    };
    actions_.menu("Play");
    actions_.add("Play or pause", {GLFW_KEY_SPACE}, [this] { viewer_.playback().toggle_pause(); });
    actions_.add("Next frame", {GLFW_KEY_RIGHT, 0, true}, [this] { viewer_.playback().step(1); });
    actions_.add("Previous frame", {GLFW_KEY_LEFT, 0, true}, [this] { viewer_.playback().step(-1); });
    actions_.add("5 seconds on", {GLFW_KEY_RIGHT, kShift, true}, [jump] { jump(1); });
    actions_.add("5 seconds back", {GLFW_KEY_LEFT, kShift, true}, [jump] { jump(-1); });
    actions_.add("To the start", {GLFW_KEY_HOME}, [this] { viewer_.playback().seek(0); });
    actions_.add_switch("Loop", {GLFW_KEY_L}, viewer_.options.loop);
}

void Controls::cycle(const char* choice, int step) {
    const Parameter& parameter = *viewer_.parameters().find(choice);
    const std::vector<std::string>& names = parameter.choices;
    const std::ptrdiff_t index = std::ranges::find(names, parameter.text()) - names.begin();
    viewer_.set(choice, names[(index + std::ssize(names) + step) % std::ssize(names)]);
}

void Controls::declare_view_menu() {
    const auto nudge = [this](float step) { viewer_.move_viewpoint(viewer_.viewpoint() + step); };
    actions_.menu("View");
    actions_.add("Next preset", {GLFW_KEY_P}, [this] { cycle("preset", 1); });
    actions_.add("Previous preset", {GLFW_KEY_P, kShift}, [this] { cycle("preset", -1); });
    actions_.add("Next display", {GLFW_KEY_D}, [this] { cycle("display", 1); });
    actions_.add("Previous display", {GLFW_KEY_D, kShift}, [this] { cycle("display", -1); });
    actions_.add("Viewpoint left", {GLFW_KEY_COMMA, 0, true}, [nudge] { nudge(-kViewpointStep); });
    actions_.add("Viewpoint right", {GLFW_KEY_PERIOD, 0, true}, [nudge] { nudge(kViewpointStep); });
    actions_.add_switch("Sweep", {GLFW_KEY_W}, viewer_.settings.render.sweep);
    actions_.add("Reset convergence", {GLFW_KEY_C}, [this] {
        DisplaySettings& display = viewer_.settings.render.display;
        const DisplaySettings usual;
        // Converging on a point takes the fitted strength over as a fixed one.
        if (display.auto_depth != usual.auto_depth) display.depth_strength = usual.depth_strength;
        display.auto_depth = usual.auto_depth;
        display.convergence = usual.convergence;
    });
    actions_.add(
        "Compare A/B", {GLFW_KEY_B}, [this] { viewer_.toggle_wipe(); }, [this] { return viewer_.held.has_value(); });
    actions_.add_switch("Measure PSNR", {GLFW_KEY_M}, viewer_.measure);
    actions_.add("Zoom in", {GLFW_KEY_EQUAL, 0, true}, [this] { canvas_.zoom(kZoomStep); });
    actions_.add("Zoom out", {GLFW_KEY_MINUS, 0, true}, [this] { canvas_.zoom(1 / kZoomStep); });
    actions_.add("Fit to the window", {GLFW_KEY_F}, [this] { canvas_.fit(); });
    actions_.add("Actual pixels", {GLFW_KEY_Z}, [this] { canvas_.show_actual_pixels(); });
    actions_.add_switch("Controls", {GLFW_KEY_TAB}, viewer_.options.controls);
    actions_.add(
        "Full screen", {GLFW_KEY_F11}, [this] { window_.toggle_full_screen(); },
        [this] { return window_.full_screen(); });
}

void Controls::declare_show_menu() {
    actions_.menu("Show");
    Layer& shown = viewer_.options.layer;
    for (int index = 0; index < int(kLayers.size()); ++index) {
        const auto layer = Layer(index);
        actions_.add(
            info_of(layer).name, {GLFW_KEY_1 + index}, [&shown, layer] { shown = layer; },
            [&shown, layer] { return shown == layer; });
    }
}

void Controls::declare_cut_menu() {
    actions_.menu("Cut");
    actions_.add(
        "Cut out a subject", {GLFW_KEY_X}, [this] { viewer_.toggle_cut_out(); }, [this] { return viewer_.cutting(); });
    actions_.add("Converge on the cut-out", {GLFW_KEY_C, kShift}, [this] { viewer_.converge_on_cut_out(); });
    actions_.add("Save the cut-out", {GLFW_KEY_X, kShift},
                 [this] { viewer_.captures.save_cut_out(viewer_.pictures()); });
}

void Controls::declare_capture_menu() {
    Captures& captures = viewer_.captures;
    const auto add_recording = [&](const char* label, Shortcut shortcut, Captures::Subject subject) {
        const auto running = [&captures, subject] { return captures.recording() == subject; };
        const auto toggle = [this, &captures, subject, running] {
            if (running()) return captures.stop_recording();
            captures.start_recording(subject, viewer_.pictures(), viewer_.playback().info());
        };
        actions_.add(label, shortcut, toggle, running);
    };
    actions_.menu("Capture");
    actions_.add("Save the picture", {GLFW_KEY_S}, [this, &captures] { captures.save_picture(viewer_.pictures()); });
    actions_.add("Save the whole window", {GLFW_KEY_S, kShift}, [this] { screenshot_wanted_ = true; });
    add_recording("Record what is shown", {GLFW_KEY_R}, Captures::Subject::shown);
    add_recording("Record the stereo source", {GLFW_KEY_R, kShift}, Captures::Subject::source);
    actions_.add(
        "Record a trace", {GLFW_KEY_T},
        [&captures] { captures.tracing() ? captures.stop_trace() : captures.start_trace(".json"); },
        [&captures] { return captures.tracing(); });
}

void Controls::declare_help_menu() {
    actions_.menu("Help");
    actions_.add_switch("Keys", {GLFW_KEY_F1}, help_open_);
    actions_.add("Dismiss messages, then the cut-out", {GLFW_KEY_ESCAPE}, [this] {
        if (!help_open_ && !viewer_.notices.has_error()) viewer_.clear_cut_out();
        help_open_ = false;
        viewer_.notices.dismiss_all();
    });
}

}  // namespace midview::ui
