// Sorts the settings for the side panel: by page, by whether they act, and by how well they match a search.
#pragma once

#include "app/idle_flags.hpp"
#include "app/window/choices.hpp"

namespace midview {

using ParameterList = std::vector<const Parameter*>;

/// Returns the page on which a parameter has its row.
Tab page_of(const Parameter& parameter);

/// The parameters that it returns are those of its Choices. Only a search finds the preset, the position and the sweep,
/// which have controls of their own.
class SettingFinder {
public:
    /// The word that finds the settings which differ from the preset.
    static constexpr std::string_view kChanged = "changed";

    explicit SettingFinder(const Choices& choices) : choices_(choices) {}

    /// Takes the settings that the picture is drawn with, which have `auto` decided, and the input.
    void update(const Settings& drawn, const SourceInfo& source);
    /// Returns what keeps a parameter from having an effect, or null if it has one.
    const Prerequisite* lacks(const Parameter& parameter) const { return lacking_.first_for(drawn(parameter)); }
    /// Returns a parameter's value as the picture is drawn.
    std::string drawn_value(const Parameter& parameter) const { return drawn(parameter).text(); }

    /// Returns the few settings of the Tune page that matter most, as far as they act.
    ParameterList essentials() const;
    /// Returns the other settings of a page that act, in the order of their groups.
    ParameterList others(Tab page) const;
    /// Returns the settings of a page that differ from the preset, whether or not they act.
    ParameterList changed(Tab page) const;
    /// Returns the settings that hold every word of the query in their name, group, help or choices, ignoring case.
    /// Those that hold them in their name come first, and then those that act.
    ParameterList search(std::string query) const;

private:
    const Parameter& drawn(const Parameter& parameter) const { return *drawn_.parameters.find(parameter.name); }
    ParameterList where(const std::function<bool(const Parameter&)>& wanted) const;

    const Choices& choices_;
    DeclaredSettings drawn_;
    Lacking lacking_;
};

}  // namespace midview
