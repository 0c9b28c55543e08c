// The pages beside the picture: the settings by subject or by search, the rig's report and the timing.
#pragma once

#include <string>

#include "app/window/ui/menus.hpp"
#include "app/window/ui/setting_rows.hpp"
#include "app/window/ui/timing_page.hpp"

namespace midview::ui {

class SidePanel {
public:
    SidePanel(Choices& choices, const Player& player, Presenter& presenter, TimingPage& timing, Menus& menus)
        : choices_(choices),
          player_(player),
          presenter_(presenter),
          timing_(timing),
          menus_(menus),
          finder_(choices),
          rows_(choices, presenter, finder_) {}

    void lay_out(Box box);

private:
    void tabs();
    void search_box();
    void search_results();
    void view_page();
    void tune_page();
    void rig_page();
    void input_page();
    void previews();
    void score_row();
    void changes_row();
    void monitor_choice();
    /// Lays out a group's parameters among `parameters` under a header, unless there are none.
    void group(const std::string& name, ParameterList parameters, bool initially_open);

    Choices& choices_;
    const Player& player_;
    Presenter& presenter_;
    TimingPage& timing_;
    Menus& menus_;
    SettingFinder finder_;
    SettingRows rows_;
    std::string searched_;  ///< The text that `results_` were found for.
    ParameterList results_;
};

}  // namespace midview::ui
