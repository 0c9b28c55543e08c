#include "render/display/settings.hpp"

namespace midview {

void DisplaySettings::declare(Parameters& parameters) {
    parameters.group("Display");
    parameters.choice("display", kind, {{"view", Display::view}}, "What the picture is made for");
}

}  // namespace midview
