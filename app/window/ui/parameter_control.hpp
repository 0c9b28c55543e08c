// Makes the control that suits a declared parameter, so that a new setting needs no code in the window.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/parameters.hpp"

namespace midview::ui {

/// Returns whether the parameter's control is one slider or two.
bool has_slider(const Parameter& parameter);

/// Lays out a slider for a whole number, and returns whether it has moved.
bool slide(const char* id, int& value, Limits limits, const std::string& unit = "");

/// Returns what a value of --display is for.
std::string display_help(const std::string& name);

/// One object serves any number of parameters. It holds the text that is being typed.
class ParameterControl {
public:
    /// Fills the rest of the row with the control, and returns the value that the user has given it in this frame. A
    /// choice shows `note` after its value.
    std::optional<std::string> lay_out(const Parameter& parameter, const std::string& note = "");

private:
    std::optional<std::string> field(const Parameter& parameter);

    /// The texts that are being typed, by parameter. There are two in the frame in which the focus changes fields.
    std::map<std::string, std::string> typed_;
};

}  // namespace midview::ui
