// The pages beside the picture: the settings by subject, the rig's report and the timing.
#pragma once

#include "app/window/ui/canvas.hpp"
#include "app/window/ui/parameter_rows.hpp"
#include "app/window/ui/timing_page.hpp"

namespace midview::ui {

/// Whether the small pictures of disparity and occlusions are in sight.
inline bool shows_previews(const WindowOptions& options) {
    return options.controls && (options.tab == Tab::view || options.tab == Tab::depth);
}

class SidePanel {
public:
    SidePanel(Viewer& viewer, Canvas& canvas, TimingPage& timing)
        : viewer_(viewer), canvas_(canvas), timing_(timing), rows_(viewer) {}

    void lay_out(Box box);

private:
    void rig_page();
    void input_page();
    void previews();
    void monitor_choice();
    void groups_of(Tab tab);

    Viewer& viewer_;
    Canvas& canvas_;
    TimingPage& timing_;
    ParameterRows rows_;
};

}  // namespace midview::ui
