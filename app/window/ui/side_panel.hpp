// The pages beside the picture: the settings by subject, the rig's report and the timing.
#pragma once

#include <string>

#include "app/window/presenter.hpp"
#include "app/window/ui/timing_page.hpp"
#include "app/window/ui/widgets.hpp"

namespace midview::ui {

/// Makes a control for each declared parameter, so that a new setting needs no code in the window.
class ParameterRows {
public:
    ParameterRows(Choices& choices, Presenter& presenter) : choices_(choices), presenter_(presenter) {}

    /// Lays out every parameter of a group, under a header that folds them away.
    void group(const std::string& name, bool initially_open);
    /// Lays out a choice as a row of buttons.
    void buttons(const Parameter& parameter);

private:
    void row(const Parameter& parameter);
    void choice(const Parameter& parameter);
    void size(const Parameter& parameter);
    void range(const Parameter& parameter);
    void field(const Parameter& parameter);

    Choices& choices_;
    Presenter& presenter_;
    std::string edited_name_;  ///< The name of the parameter whose text is being typed.
    std::string edited_text_;
};

class SidePanel {
public:
    SidePanel(Choices& choices, const Player& player, Presenter& presenter, TimingPage& timing)
        : choices_(choices), player_(player), presenter_(presenter), timing_(timing), rows_(choices, presenter) {}

    void lay_out(Box box);

private:
    void rig_page();
    void input_page();
    void previews();
    void monitor_choice();
    void groups_of(Tab tab);

    Choices& choices_;
    const Player& player_;
    Presenter& presenter_;
    TimingPage& timing_;
    ParameterRows rows_;
};

}  // namespace midview::ui
