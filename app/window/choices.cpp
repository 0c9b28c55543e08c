#include "app/window/choices.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "app/run_options.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/settings_file.hpp"
#include "render/display/panel.hpp"

namespace midview {
namespace {

/// A copy of the settings, with parameters that are bound to that copy.
struct DeclaredSettings {
    explicit DeclaredSettings(Settings initial) : settings(std::move(initial)) { settings.declare(parameters); }
    DeclaredSettings(const DeclaredSettings&) = delete;
    DeclaredSettings& operator=(const DeclaredSettings&) = delete;

    Settings settings;
    Parameters parameters;
};

}  // namespace

void WindowOptions::declare(Parameters& parameters) {
    std::vector<std::pair<std::string, Layer>> layers;
    for (const LayerInfo& info : kLayers) layers.emplace_back(lower_case(info.name), Layer(layers.size()));

    parameters.group("Window");
    parameters.size("window-size", size, {0, kMaxEyeSide}, "The window's size; 0 suits the monitor");
    parameters.number("ui-scale", ui_scale, {0, 4}, "", "The size of text and controls; 0 follows the desktop");
    parameters.flag("controls", controls, "Show the menus, bars and side panel around the picture");
    parameters.choice<Tab>(
        "tab", tab,
        {{"view", Tab::view}, {"depth", Tab::depth}, {"rig", Tab::rig}, {"input", Tab::input}, {"timing", Tab::timing}},
        "The page of the side panel to start on");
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
    : settings(std::move(initial)), options(std::move(window_options)), notices_(notices), traced_(settings) {
    settings.declare(parameters_);
}

void Choices::set(std::string_view name, std::string_view value) {
    notices_.attempt([&] { parameters_.find(name)->assign(value); });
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
        std::vector<std::string> read = files_named_by(settings);
        read.insert(read.end(), input_files.begin(), input_files.end());
        check_output(path, read);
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

void Choices::trace_changes() {
    if (settings == traced_) return;
    const DeclaredSettings before(std::exchange(traced_, settings));
    for (const Parameter& parameter : parameters_.all()) {
        const std::string text = parameter.text();
        if (text != before.parameters.find(parameter.name)->text()) trace_mark(parameter.name + " = " + text);
    }
}

}  // namespace midview
