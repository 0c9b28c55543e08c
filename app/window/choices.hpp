// What the user has chosen in the window: the pipeline's settings, the window's own options, and what to look at.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/window/notices.hpp"
#include "app/window/pictures/layers.hpp"
#include "app/window/undo_history.hpp"
#include "core/parameters.hpp"
#include "pipeline/settings.hpp"
#include "render/renderer.hpp"

namespace midview {

/// The pages of the side panel.
enum class Tab { view, tune, rig, input, timing };

/// A copy of the settings, with parameters that are bound to that copy.
struct DeclaredSettings {
    explicit DeclaredSettings(Settings initial = {}) : settings(std::move(initial)) { settings.declare(parameters); }
    DeclaredSettings(const DeclaredSettings&) = delete;
    DeclaredSettings& operator=(const DeclaredSettings&) = delete;

    Settings settings;
    Parameters parameters;
};

/// The options that only `midview play` has. Each is explained where `declare` gives it its flag.
struct WindowOptions {
    Size size;
    float ui_scale = 0;
    bool controls = true;
    Tab tab = Tab::view;
    Layer layer = Layer::picture;
    std::string monitor;
    std::string head = "off";
    float head_gain = 0.5f;

    bool paused = false;
    bool loop = true;
    bool pace = true;
    float volume = 1;
    std::string truth;

    std::string capture_folder = ".";
    int quit_after = 0;
    std::string screenshot;

    void declare(Parameters& parameters);
    /// Returns whether the side panel shows its small pictures of disparity and occlusions.
    bool shows_previews() const { return controls && tab == Tab::tune; }
};

/// The controls change these members freely, and Player and Presenter catch up with them once a frame. A value or a
/// file that is refused becomes an error notice and changes nothing.
class Choices {
public:
    Choices(Settings initial, WindowOptions window_options, Notices& notices);
    Choices(const Choices&) = delete;
    Choices& operator=(const Choices&) = delete;

    Settings settings;
    WindowOptions options;
    Camera head;                     ///< How far the tracked head has moved the camera.
    std::optional<Settings> held;    ///< The settings on the left of the A/B wipe, while there is one.
    float wipe = 0.5f;               ///< The share of the width that lies left of the wipe.
    bool difference = false;         ///< Whether A/B shows where its sides differ, in place of the wipe.
    bool measure = false;            ///< Whether each picture is scored.
    bool show_matches = false;       ///< Whether the rig's feature matches are drawn over the left eye.
    std::string search;              ///< The side panel lists the settings that match this text, unless it is empty.
    bool awaits_box = false;         ///< Whether the next drag draws a box around a subject.
    std::optional<ViewBox> cut_box;  ///< The box around the subject to cut out, until the frame changes.

    /// Returns the declarations that are bound to `settings`.
    const Parameters& parameters() const { return parameters_; }
    /// Assigns a text to the parameter of that name, which must exist, and moves any setting that contradicts it.
    void set(std::string_view name, std::string_view value);
    /// Does the same for a slider, whose value the presenter takes back if it gives no picture.
    void slide(const std::string& name, const std::string& value);
    /// Returns whether a slider has made the last change.
    bool slid() const { return slid_to_ == settings; }

    /// Returns the value that the chosen preset gives a parameter, which is the default where presets do not differ.
    std::string preset_value(const Parameter& parameter) const;
    bool differs_from_preset(const Parameter& parameter) const { return parameter.text() != preset_value(parameter); }
    /// Gives a parameter its preset's value. Other parameters change only if they would contradict it.
    void reset(const Parameter& parameter);

    /// Makes all changes since the last call one step for undo(). Call it whenever no control is being dragged.
    void finish_step();
    void undo();
    void redo();
    /// Replaces settings that have not worked, in the undo history too.
    void fall_back_to(const Settings& working);
    /// Removes how an earlier input was read from the undo history and from the held settings.
    void forget_earlier_inputs();

    /// Sets the viewpoint, within its limits, and ends a sweep.
    void move_viewpoint(const Camera& camera);
    /// Starts or ends A/B, which scores its sides unless the user turns that off.
    void toggle_wipe();
    /// Changes between the wipe and the difference, and starts A/B if need be.
    void toggle_difference();
    bool asks_for_score() const { return measure || options.layer == Layer::error; }
    bool cutting() const { return awaits_box || cut_box; }
    void clear_cut_out();

    void load_settings(const std::string& path);
    /// Switches to the lenticular display that a visual.json describes.
    void load_panel(const std::string& path);
    /// Writes the settings as TOML, unless that would replace one of `input_files` or a file that the settings name.
    void save_settings(const std::string& path, const std::vector<std::string>& input_files);
    /// Returns the shortest shell command that plays `inputs` with these settings. URLs lose their passwords.
    std::string command_line(const std::vector<std::string>& inputs) const;

    /// Adds a mark to the trace for each setting that has changed since the last call.
    void trace_changes();

private:
    /// Returns "NAME = VALUE" for each parameter that differs from `before`.
    std::vector<std::string> changes_since(const Settings& before) const;
    void announce_step(const char* direction, const Settings& before);

    Notices& notices_;
    Parameters parameters_;
    mutable DeclaredSettings preset_;  ///< The program's defaults with the chosen preset.
    UndoHistory history_;
    std::string last_slide_;  ///< The name and value that the slider which is held has last asked for.
    std::optional<Settings> slid_from_;
    std::optional<Settings> slid_to_;
    bool measured_before_wipe_ = false;
    Settings traced_;  ///< The settings at the last trace_changes().
};

}  // namespace midview
