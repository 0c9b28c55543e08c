#include "app/window/options.hpp"

#include <climits>

#include "media/file_names.hpp"

namespace midview {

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
    parameters.flag("paused", paused, "Start paused");
    parameters.flag("loop", loop, "Start again at the end");
    parameters.flag("pace", pace, "Keep to the source's rate and drop late frames; otherwise show each as it comes");
    parameters.number("volume", volume, {0, 1}, "", "The loudness of the source's sound");
    parameters.text("truth", truth, "FILE", "The true view at the position, for a live PSNR and an error map");
    parameters.text("capture-folder", capture_folder, "FOLDER", "Where the window saves pictures, videos and traces");
    parameters.number("quit-after", quit_after, {0, INT_MAX}, "frames", "Quit after this many frames; 0 never");
    parameters.text("screenshot", screenshot, "FILE", "Save a picture of the whole window on quitting");
}

}  // namespace midview
