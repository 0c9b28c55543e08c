// The live window.
#pragma once

#include "app/window/viewer.hpp"

namespace midview {

/// Returns when the user has closed it, a signal has come, or --quit-after is reached. It throws if there is no
/// display or no first picture, or if the device is lost; other failures are shown in the window, unless --quit-after
/// says that nobody watches.
void run_window(ViewerStart start, const WindowOptions& options);

}  // namespace midview
