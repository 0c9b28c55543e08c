// The rows of the side panel: a setting's label, its mark and reset if it differs from the preset, and its control.
#pragma once

#include "app/window/presenter.hpp"
#include "app/window/setting_finder.hpp"
#include "app/window/ui/parameter_control.hpp"

namespace midview::ui {

class SettingRows {
public:
    SettingRows(Choices& choices, Presenter& presenter, const SettingFinder& finder)
        : choices_(choices), presenter_(presenter), finder_(finder) {}

    /// Lays out a row for each parameter. One that has no effect is dimmed, and says what it needs.
    void lay_out(const ParameterList& parameters);
    /// Lays out a header that folds the parameters away and counts the changed ones. Returns whether it is open.
    bool header(const std::string& title, const ParameterList& parameters, bool initially_open) const;
    /// Lays out a choice as buttons, with that many in a row.
    void buttons(const Parameter& parameter, int columns);

private:
    void row(const Parameter& parameter);
    void range(const Parameter& parameter);

    Choices& choices_;
    Presenter& presenter_;
    const SettingFinder& finder_;
    ParameterControl control_;
};

}  // namespace midview::ui
