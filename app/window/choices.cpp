#include "app/window/choices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "app/run_options.hpp"
#include "app/window/partners.hpp"
#include "core/text.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/settings_file.hpp"
#include "render/display/panel.hpp"

namespace midview {
namespace {

constexpr std::size_t kMostChangesNamed = 3;

}  // namespace

void WindowOptions::declare(Parameters& parameters) {
    std::vector<std::pair<std::string, Layer>> layers;
    for (const LayerInfo& info : kLayers) layers.emplace_back(lower_case(info.name), Layer(layers.size()));

    parameters.group("Window");
    parameters.size("window-size", size, {0, kMaxEyeSide}, "The window's size; 0 suits the monitor");
    parameters.number("ui-scale", ui_scale, {0, 4}, "", "The size of text and controls; 0 follows the desktop");
    parameters.flag("controls", controls, "Show the menus, bars and side panel around the picture");
    parameters.choice<Tab>("tab", tab,
                           {{"view", Tab::view},
                            {"tune", Tab::tune},
                            {"depth", Tab::tune},
                            {"rig", Tab::rig},
                            {"input", Tab::input},
                            {"timing", Tab::timing}},
                           "The page of the side panel to start on; depth is another name for tune");
    parameters.choice("show", layer, layers, "What to show first");
    parameters.text("monitor", monitor, "NAME|NUMBER", "Also show the picture full screen on this monitor");
    parameters.text("head", head, "off|mouse|opentrack[:[ADDRESS:]PORT]|camera:N|FILE",
                    "What tracks the head, which then moves the viewpoint");
    parameters
        .number("head-gain", head_gain, {0, 4}, "",
                "Baselines that the camera moves when the head moves by the eyes' distance")
        .needs({"--head", [this] { return head != "off"; }});
    parameters.flag("paused", paused, "Start paused");
    parameters.flag("loop", loop, "Start again at the end");
    parameters.flag("pace", pace, "Keep to the source's rate and drop late frames; otherwise show each as it comes");
    parameters.number("volume", volume, {0, 1}, "", "The loudness of the source's sound");
    parameters.text("truth", truth, "FILE", "The true view from the viewpoint, for a live PSNR and an error map");
    parameters.text("capture-folder", capture_folder, "FOLDER", "Where the window saves pictures, videos and traces");
    parameters.number("quit-after", quit_after, {0, INT_MAX}, "frames", "Quit after this many frames; 0 never");
    parameters.text("screenshot", screenshot, "FILE", "Save a picture of the whole window on quitting");
}

Choices::Choices(Settings initial, WindowOptions window_options, Notices& notices)
    : settings(std::move(initial)),
      options(std::move(window_options)),
      notices_(notices),
      preset_(RunOptions().settings),
      history_(settings),
      traced_(settings) {
    settings.declare(parameters_);
}

void Choices::set(std::string_view name, std::string_view value) {
    const Settings before = settings;
    if (notices_.attempt([&] { parameters_.find(name)->assign(value); })) move_partners(before, settings);
}

void Choices::slide(const std::string& name, const std::string& value) {
    // A slider that is held asks again in each frame for a value that has been taken back.
    const std::string request = name + " " + value;
    if (std::exchange(last_slide_, request) == request) return;
    // Each value applies to the settings that the slider started from, so that a partner comes back with it.
    if (slid() && slid_from_) settings = *slid_from_;
    slid_from_ = settings;
    set(name, value);
    slid_to_ = settings;
}

std::string Choices::preset_value(const Parameter& parameter) const {
    if (preset_.settings.preset != settings.preset) preset_.settings.apply(settings.preset);
    return preset_.parameters.find(parameter.name)->text();
}

void Choices::reset(const Parameter& parameter) {
    const DeclaredSettings before(settings);
    parameter.assign(preset_value(parameter));
    for (const Parameter& other : parameters_.all()) {
        const std::string earlier = before.parameters.find(other.name)->text();
        const bool is_alias = other.name == "viewpoint" || other.name == "position";
        if (&other != &parameter && !is_alias && other.text() != earlier) other.assign(earlier);
    }
    move_partners(before.settings, settings);
}

void Choices::finish_step() {
    history_.record(settings);
    last_slide_.clear();
    slid_from_.reset();
}

void Choices::undo() {
    const Settings before = settings;
    history_.undo(settings) ? announce_step("back to", before) : notices_.info("there is nothing to undo");
}

void Choices::redo() {
    const Settings before = settings;
    history_.redo(settings) ? announce_step("forward to", before) : notices_.info("there is nothing to redo");
}

void Choices::announce_step(const char* direction, const Settings& before) {
    std::vector<std::string> changes = changes_since(before);
    if (const std::size_t count = changes.size(); count > kMostChangesNamed) {
        changes.resize(kMostChangesNamed - 1);
        changes.push_back(fmt::format("and {} more", count - changes.size()));
    }
    notices_.info(fmt::format("{} {}", direction, fmt::join(changes, ", ")));
}

void Choices::fall_back_to(const Settings& working) {
    history_.replace(settings, working);
    settings = working;
}

void Choices::forget_earlier_inputs() {
    const auto suit_to_input = [&](Settings& earlier) {
        earlier.source = settings.source;
        earlier.rig.camera_positions = settings.rig.camera_positions;
    };
    history_.rewrite(suit_to_input);
    if (held) suit_to_input(*held);
}

void Choices::toggle_wipe() {
    held = held ? std::nullopt : std::optional(settings);
    difference = false;
    if (held) measured_before_wipe_ = measure;
    measure = held || (measure && measured_before_wipe_);
}

void Choices::toggle_difference() {
    if (!held) toggle_wipe();
    difference = !difference;
}

void Choices::move_viewpoint(const Camera& camera) {
    const auto rounded = [](float value) { return std::round(value * 1000) / 1000 + 0.0f; };
    settings.render.set_viewpoint(within_limits({rounded(camera.x), rounded(camera.y), rounded(camera.z)}));
    settings.render.sweep = false;
}

void Choices::clear_cut_out() {
    awaits_box = false;
    cut_box.reset();
}

void Choices::load_panel(const std::string& path) {
    notices_.attempt([&] {
        DisplaySettings display = settings.render.display;
        display.kind = Display::lenticular;
        display.panel = path;
        find_panel(display);
        settings.render.display = display;
        notices_.info("loaded " + path);
    });
}

void Choices::load_settings(const std::string& path) {
    notices_.attempt([&] {
        const DeclaredSettings loaded(settings);
        midview::load_settings(path, loaded.parameters);
        settings = loaded.settings;
        notices_.info("loaded " + path);
    });
}

void Choices::save_settings(const std::string& path, const std::vector<std::string>& input_files) {
    notices_.attempt([&] {
        check_output(path, files_named_by(settings, input_files));
        write_whole_file(path, settings_as_toml(parameters_));
        notices_.info("saved " + path);
    });
}

std::string Choices::command_line(const std::vector<std::string>& inputs) const {
    std::vector<std::string> words = {"midview", "play"};
    for (const std::string& input : inputs) {
        words.push_back(without_password(input.starts_with('-') ? "./" + input : input));
    }
    return settings_as_command_line(std::move(words), parameters_, DeclaredSettings(RunOptions().settings).parameters);
}

std::vector<std::string> Choices::changes_since(const Settings& before) const {
    const DeclaredSettings earlier(before);
    std::vector<std::string> changes;
    for (const Parameter& parameter : parameters_.all()) {
        const std::string text = parameter.text();
        if (text != earlier.parameters.find(parameter.name)->text()) changes.push_back(parameter.name + " = " + text);
    }
    return changes;
}

void Choices::trace_changes() {
    if (settings == traced_) return;
    for (const std::string& change : changes_since(std::exchange(traced_, settings))) trace_mark(change);
}

}  // namespace midview
