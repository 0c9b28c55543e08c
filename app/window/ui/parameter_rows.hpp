// A control for each declared parameter, so that a new setting needs no code here.
#pragma once

#include <string>

#include "app/window/viewer.hpp"

namespace midview::ui {

class ParameterRows {
public:
    explicit ParameterRows(Viewer& viewer) : viewer_(viewer) {}

    /// Every parameter of the group, under a header that folds them away.
    void group(const std::string& name, bool open_at_first);
    /// A choice as a row of buttons.
    void buttons(const Parameter& parameter);

private:
    void row(const Parameter& parameter);
    void choice(const Parameter& parameter);
    void size(const Parameter& parameter);
    void range(const Parameter& parameter);
    void field(const Parameter& parameter);

    Viewer& viewer_;
    std::string edited_name_;  ///< Of the parameter whose text is being typed.
    std::string edited_text_;
};

/// Its help, and its flag.
std::string parameter_tooltip(const Parameter& parameter);

}  // namespace midview::ui
