#include "app/window/ui/menus.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "app/window/ui/widgets.hpp"
#include "core/text.hpp"

namespace midview::ui {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 11> kMouseHelp = {{
    {"Drag", "Move the viewpoint; aim in VR180"},
    {"Ctrl+drag", "Move the viewpoint in VR180"},
    {"Ctrl+wheel", "Move forwards or back"},
    {"Click", "Converge on that point"},
    {"Shift+drag", "Cut out the subject in a box"},
    {"Wheel", "Zoom"},
    {"Right drag", "Pan"},
    {"Ctrl+click", "Type a slider's value"},
    {"Drop files", "Open an input, two eyes,"},
    {"", "settings or a visual.json"},
    {"Ctrl+1 to 9", "Open a recent input"},
}};

/// The recent inputs follow this entry.
constexpr const char* kOpenLabel = "Open…";

std::string key_name(int key) {
    static const std::map<int, std::string> kNames = {{GLFW_KEY_SPACE, "Space"},     {GLFW_KEY_TAB, "Tab"},
                                                      {GLFW_KEY_HOME, "Home"},       {GLFW_KEY_ESCAPE, "Esc"},
                                                      {GLFW_KEY_LEFT, "←"},          {GLFW_KEY_RIGHT, "→"},
                                                      {GLFW_KEY_F1, "F1"},           {GLFW_KEY_F11, "F11"},
                                                      {GLFW_KEY_PAGE_UP, "Page Up"}, {GLFW_KEY_PAGE_DOWN, "Page Down"}};
    const auto found = kNames.find(key);
    return found == kNames.end() ? std::string(1, char(key)) : found->second;  // GLFW numbers the others as ASCII does.
}

void help_line(const std::string& key, const std::string& meaning) {
    text(key, kAccentColour);
    ImGui::SameLine(em(6.6f));
    text(meaning);
}

void help_heading(const std::string& heading) {
    ImGui::Spacing();
    text(heading, kDimColour);
}

constexpr int kCtrl = GLFW_MOD_CONTROL;
constexpr int kShift = GLFW_MOD_SHIFT;

constexpr double kJumpSeconds = 5;
constexpr float kViewpointStep = 0.05f;
constexpr float kZoomStep = 1.5f;

using Paths = std::vector<std::string>;

}  // namespace

std::string Menus::Shortcut::text() const {
    if (key == 0) return "";
    return std::string(modifiers & GLFW_MOD_CONTROL ? "Ctrl+" : "") + (modifiers & GLFW_MOD_SHIFT ? "Shift+" : "") +
           key_name(key);
}

Menus::Menus(Viewer& viewer, MainWindow& window, Canvas& canvas)
    : viewer_(viewer),
      window_(window),
      canvas_(canvas),
      export_(viewer),
      welcome_open_(!viewer.state.welcomed() && viewer.choices.options.quit_after == 0) {
    declare_file_menu();
    declare_edit_menu();
    declare_play_menu();
    declare_view_menu();
    declare_show_menu();
    declare_capture_menu();
    declare_help_menu();
}

void Menus::add(std::string label, Shortcut shortcut, std::function<void()> run, std::function<bool()> checked) {
    actions_.push_back({menus_.back(), std::move(label), shortcut, std::move(run), std::move(checked)});
}

void Menus::add_switch(std::string label, Shortcut shortcut, bool& value) {
    add(
        std::move(label), shortcut, [&value] { value = !value; }, [&value] { return value; });
}

std::function<void()> Menus::as_capture(std::function<void()> save) {
    return [this, save = std::move(save)] { viewer_.presenter.capture(save); };
}

void Menus::take_keys() {
    if (chooser_.is_open() || export_.is_open()) return;
    for (const KeyPress& press : window_.key_presses()) take_key(press);
}

void Menus::take_key(KeyPress press) const {
    if (press.modifiers == kCtrl && press.key >= GLFW_KEY_1 && press.key <= GLFW_KEY_9 && !press.repeated)
        return viewer_.browser.open_recent(std::size_t(press.key - GLFW_KEY_1));
    if (press.modifiers == (kCtrl | kShift) && press.key == GLFW_KEY_Z) return viewer_.choices.redo();
    for (const Action& action : actions_) {
        const Shortcut& wanted = action.shortcut;
        if (wanted.key == press.key && wanted.modifiers == press.modifiers && (wanted.repeats || !press.repeated)) {
            action.run();
        }
    }
}

void Menus::lay_out_entries() const {
    for (const std::string& menu : menus_) {
        if (!ImGui::BeginMenu(menu.c_str())) continue;
        for (const Action& action : actions_) {
            if (action.menu != menu) continue;
            const bool checked = action.checked && action.checked();
            const bool enabled = !action.enabled || action.enabled();
            if (ImGui::MenuItem(action.label.c_str(), action.shortcut.text().c_str(), checked, enabled)) action.run();
            if (action.label == kOpenLabel) lay_out_recent();
        }
        ImGui::EndMenu();
    }
}

void Menus::lay_out_recent() const {
    const std::vector<UserState::Input>& recent = viewer_.state.recent();
    if (!ImGui::BeginMenu("Open recent", !recent.empty())) return;
    for (std::size_t index = 0; index < recent.size(); ++index) {
        // A name is no label, because ImGui would cut it at a ##.
        const float start = ImGui::GetCursorPosX();
        if (ImGui::Selectable(fmt::format("##{}", index).c_str())) viewer_.browser.open_recent(index);
        ImGui::SameLine(start);
        text(fmt::format("Ctrl+{}", index + 1), kDimColour);
        for (const std::string& name : std::span(recent[index]).first(std::min<std::size_t>(recent[index].size(), 2))) {
            ImGui::SameLine();
            text(printable(std::filesystem::path(name).filename().string()));
        }
        ImGui::SameLine();
        text("in " + printable(std::filesystem::path(recent[index].front()).parent_path().filename().string()),
             kDimColour);
    }
    ImGui::Separator();
    if (ImGui::MenuItem("Clear the list")) viewer_.state.clear_recent();
    ImGui::EndMenu();
}

void Menus::lay_out_dialogues() {
    if (help_open_) lay_out_help();
    chooser_.lay_out();
    export_.lay_out();
}

void Menus::lay_out_help() {
    ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize * 0.5f, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(1.2f), em(0.8f)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    ImGui::Begin("Keys", &help_open_,
                 ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar(2);

    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, em(0.25f)});
    ImGui::BeginGroup();
    help_heading("Mouse");
    for (const auto& [gesture, meaning] : kMouseHelp) help_line(gesture, meaning);
    for (const std::string& menu : menus_) {
        if (menu == "Play" || menu == "Show") {  // These start the second and the third column.
            ImGui::EndGroup();
            ImGui::SameLine(0, em(2));
            ImGui::BeginGroup();
        }
        help_heading(menu);
        for (const Action& action : actions_) {
            if (action.menu != menu || action.shortcut.key == 0) continue;
            help_line(action.shortcut.text(), action.label);
        }
    }
    ImGui::EndGroup();
    ImGui::PopStyleVar();
    ImGui::End();
}

void Menus::choose_input() {
    chooser_.open({.title = "Open a stereo input",
                   .verb = "Open",
                   .hint = "A file, frame%03d.png, a URL, camera:0 or demo",
                   .folder = viewer_.browser.folder(),
                   .takes_url = true,
                   .takes_pair = true,
                   .done = [this](const Paths& paths) { viewer_.open(paths); }});
}

void Menus::choose_truth() {
    chooser_.open({.title = "Load a true view",
                   .verb = "Load",
                   .hint = "A still, frame%03d.png or a video that was taken from the viewpoint",
                   .folder = viewer_.browser.folder(),
                   .done = [this](const Paths& paths) { viewer_.presenter.load_truth(paths.front()); }});
}

void Menus::dismiss_welcome() {
    if (std::exchange(welcome_open_, false)) viewer_.state.set_welcomed();
}

void Menus::declare_file_menu() {
    menus_.emplace_back("File");
    add(kOpenLabel, {GLFW_KEY_O, kCtrl}, [this] { choose_input(); });
    add("Next photograph", {GLFW_KEY_PAGE_DOWN, 0, true}, [this] { viewer_.browser.step(1); });
    add("Previous photograph", {GLFW_KEY_PAGE_UP, 0, true}, [this] { viewer_.browser.step(-1); });
    add("Export…", {GLFW_KEY_E, kCtrl}, [this] { export_.open(); });
    add("Cancel the export", {GLFW_KEY_E, kCtrl | kShift}, [this] { viewer_.exporter.cancel(); });
    actions_.back().enabled = [this] { return viewer_.exporter.running(); };
    add("Load a true view…", {GLFW_KEY_T, kCtrl}, [this] { choose_truth(); });
    add("Drop the true view", {}, [this] { viewer_.presenter.load_truth(""); });
    actions_.back().enabled = [this] { return viewer_.presenter.truth().has_file(); };
    add("Load settings…", {GLFW_KEY_L, kCtrl}, [this] {
        chooser_.open({.title = "Load settings",
                       .verb = "Load",
                       .hint = "settings.toml",
                       .extension = ".toml",
                       .done = [this](const Paths& paths) { viewer_.choices.load_settings(paths.front()); }});
    });
    add("Save settings…", {GLFW_KEY_S, kCtrl}, [this] {
        chooser_.open({.title = "Save settings",
                       .verb = "Save",
                       .hint = "settings.toml",
                       .extension = ".toml",
                       .saves = true,
                       .done = [this](const Paths& paths) {
                           viewer_.choices.save_settings(paths.front(), viewer_.player.playback().info().files);
                       }});
    });
    add("Copy as command line", {GLFW_KEY_C, kCtrl}, [this] {
        viewer_.notices.attempt([&] {
            const std::string line = viewer_.choices.command_line(viewer_.player.input_names());
            ImGui::SetClipboardText(line.c_str());
            viewer_.notices.info("copied: " + line);
        });
    });
    add("Quit", {GLFW_KEY_Q, kCtrl}, [this] { window_.close(); });
}

void Menus::declare_edit_menu() {
    menus_.emplace_back("Edit");
    add("Undo", {GLFW_KEY_Z, kCtrl, true}, [this] { viewer_.choices.undo(); });
    add("Redo", {GLFW_KEY_Y, kCtrl, true}, [this] { viewer_.choices.redo(); });
    add("Search the settings", {GLFW_KEY_F, kCtrl},
        [this] { search_wanted_ = viewer_.choices.options.controls = true; });
    add(
        "Cut out a subject", {GLFW_KEY_X}, [this] { viewer_.presenter.toggle_cut_out(); },
        [this] { return viewer_.choices.cutting(); });
    add("Converge on the cut-out", {GLFW_KEY_C, kShift}, [this] { viewer_.presenter.converge_on_cut_out(); });
    add("Save the cut-out", {GLFW_KEY_X, kShift},
        as_capture([this] { viewer_.captures.save_cut_out(viewer_.presenter.pictures()); }));
}

void Menus::declare_play_menu() {
    const auto jump = [this](int direction) {
        Playback& playback = viewer_.player.playback();
        playback.seek(playback.index() + direction * std::llround(std::ceil(kJumpSeconds * playback.info().rate)));
    };
    menus_.emplace_back("Play");
    add("Play or pause", {GLFW_KEY_SPACE}, [this] { viewer_.player.playback().toggle_pause(); });
    add("Next frame", {GLFW_KEY_RIGHT, 0, true}, [this] { viewer_.player.playback().step(1); });
    add("Previous frame", {GLFW_KEY_LEFT, 0, true}, [this] { viewer_.player.playback().step(-1); });
    add("5 seconds on", {GLFW_KEY_RIGHT, kShift, true}, [jump] { jump(1); });
    add("5 seconds back", {GLFW_KEY_LEFT, kShift, true}, [jump] { jump(-1); });
    add("To the start", {GLFW_KEY_HOME}, [this] { viewer_.player.playback().seek(0); });
    add_switch("Loop", {GLFW_KEY_L}, viewer_.choices.options.loop);
}

void Menus::cycle(const char* choice, int step) {
    const Parameter& parameter = *viewer_.choices.parameters().find(choice);
    const std::vector<std::string>& names = parameter.choices;
    const std::ptrdiff_t index = std::ranges::find(names, parameter.text()) - names.begin();
    viewer_.choices.set(choice, names[(index + std::ssize(names) + step) % std::ssize(names)]);
}

void Menus::declare_view_menu() {
    const auto nudge = [this](float step) {
        Camera camera = viewer_.player.viewpoint();
        camera.x += step;
        viewer_.choices.move_viewpoint(camera);
    };
    menus_.emplace_back("View");
    add("Next preset", {GLFW_KEY_P}, [this] { cycle("preset", 1); });
    add("Previous preset", {GLFW_KEY_P, kShift}, [this] { cycle("preset", -1); });
    add("Next display", {GLFW_KEY_D}, [this] { cycle("display", 1); });
    add("Previous display", {GLFW_KEY_D, kShift}, [this] { cycle("display", -1); });
    add("Viewpoint left", {GLFW_KEY_COMMA, 0, true}, [nudge] { nudge(-kViewpointStep); });
    add("Viewpoint right", {GLFW_KEY_PERIOD, 0, true}, [nudge] { nudge(kViewpointStep); });
    add("Centre the viewpoint", {GLFW_KEY_V}, [this] { viewer_.choices.move_viewpoint(RenderSettings{}.viewpoint()); });
    add("Recentre the head", {GLFW_KEY_H}, [this] { viewer_.head.recentre(); });
    add_switch("Sweep", {GLFW_KEY_W}, viewer_.choices.settings.render.sweep);
    add("Reset convergence", {GLFW_KEY_C}, [this] {
        DisplaySettings& display = viewer_.choices.settings.render.display;
        DisplaySettings usual;
        usual.choose_comfortable_defaults();
        // Converging on a point fixes the automatic depth strength, so that is reset too.
        if (display.auto_depth != usual.auto_depth) display.depth_strength = usual.depth_strength;
        display.auto_depth = usual.auto_depth;
        display.convergence = usual.convergence;
        display.parallax_tag = usual.parallax_tag;
    });
    add(
        "Compare A/B", {GLFW_KEY_B}, [this] { viewer_.choices.toggle_wipe(); },
        [this] { return viewer_.choices.held.has_value(); });
    add(
        "Difference of A and B", {GLFW_KEY_B, kShift}, [this] { viewer_.choices.toggle_difference(); },
        [this] { return viewer_.choices.held && viewer_.choices.difference; });
    add_switch("Score", {GLFW_KEY_M}, viewer_.choices.measure);
    add("Zoom in", {GLFW_KEY_EQUAL, 0, true}, [this] { canvas_.zoom(kZoomStep); });
    add("Zoom out", {GLFW_KEY_MINUS, 0, true}, [this] { canvas_.zoom(1 / kZoomStep); });
    add("Fit to the window", {GLFW_KEY_F}, [this] { canvas_.fit(); });
    add("Actual pixels", {GLFW_KEY_Z}, [this] { canvas_.show_actual_pixels(); });
    add_switch("Controls", {GLFW_KEY_TAB}, viewer_.choices.options.controls);
    add(
        "Full screen", {GLFW_KEY_F11}, [this] { window_.toggle_full_screen(); },
        [this] { return window_.full_screen(); });
}

void Menus::declare_show_menu() {
    menus_.emplace_back("Show");
    Layer& shown = viewer_.choices.options.layer;
    for (int index = 0; index < int(kLayers.size()); ++index) {
        const auto layer = Layer(index);
        add(
            info_of(layer).name, {GLFW_KEY_1 + index}, [&shown, layer] { shown = layer; },
            [&shown, layer] { return shown == layer; });
    }
}

void Menus::declare_capture_menu() {
    Captures& captures = viewer_.captures;
    const auto add_recording = [&](const char* label, Shortcut shortcut, Captures::Subject subject) {
        const auto running = [&captures, subject] { return captures.recording() == subject; };
        const auto toggle = [this, &captures, subject, running] {
            if (running()) return captures.stop_recording();
            viewer_.presenter.capture([this, &captures, subject] {
                captures.start_recording(subject, viewer_.presenter.pictures(), viewer_.player.playback().info());
            });
        };
        add(label, shortcut, toggle, running);
    };
    menus_.emplace_back("Capture");
    add("Save the picture", {GLFW_KEY_S},
        as_capture([this, &captures] { captures.save_picture(viewer_.presenter.pictures()); }));
    add("Save the whole window", {GLFW_KEY_S, kShift}, as_capture([this] { screenshot_wanted_ = true; }));
    add_recording("Record what is shown", {GLFW_KEY_R}, Captures::Subject::shown);
    add_recording("Record the stereo source", {GLFW_KEY_R, kShift}, Captures::Subject::source);
    add(
        "Record a trace", {GLFW_KEY_T},
        [&captures] { captures.tracing() ? captures.stop_trace() : captures.start_trace(".json"); },
        [&captures] { return captures.tracing(); });
}

void Menus::declare_help_menu() {
    menus_.emplace_back("Help");
    add_switch("Keys", {GLFW_KEY_F1}, help_open_);
    add("First steps", {}, [this] { welcome_open_ = true; });
    add("Dismiss messages, then the cut-out", {GLFW_KEY_ESCAPE}, [this] {
        if (!help_open_ && viewer_.choices.options.controls) dismiss_welcome();
        viewer_.choices.search.clear();
        if (!help_open_ && !viewer_.notices.has_error()) viewer_.choices.clear_cut_out();
        help_open_ = false;
        viewer_.notices.dismiss_all();
    });
}

}  // namespace midview::ui
