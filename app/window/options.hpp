// The options that only the window has.
#pragma once

#include <string>

#include "app/window/pictures/layer.hpp"
#include "core/parameters.hpp"

namespace midview {

/// The pages of the side panel.
enum class Tab { view, depth, rig, input, timing };

struct WindowOptions {
    Size size;
    float ui_scale = 0;
    bool controls = true;
    Tab tab = Tab::view;
    Layer layer = Layer::picture;
    std::string monitor;

    bool paused = false;
    bool loop = true;
    bool pace = true;
    float volume = 1;
    std::string truth;

    std::string capture_folder = ".";
    int quit_after = 0;
    std::string screenshot;

    void declare(Parameters& parameters);
};

}  // namespace midview
