#include "app/window/setting_finder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"

namespace midview {
namespace {

/// The settings that change quality and speed the most, in the order of their stages.
constexpr std::array<std::string_view, 13> kEssentials = {
    "range",      "matcher",       "local-window",       "paths",      "p1",
    "p2",         "bp-iterations", "bp-smoothness",      "refinement", "median-radius",
    "steadiness", "synthesis",     "occlusion-threshold"};

bool is_essential(const Parameter& parameter) {
    return std::ranges::count(kEssentials, parameter.name) > 0;
}

/// The preset has buttons of its own, and the position and the sweep lie under the picture.
bool has_row(const Parameter& parameter) {
    return parameter.name != "preset" && parameter.name != "position" && parameter.name != "sweep";
}

/// Returns a text in lower case and with spaces for hyphens, so that a flag finds its setting too.
std::string searchable(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == '-' || letter == '_'; }, ' ');
    return lower_case(std::move(text));
}

}  // namespace

Tab page_of(const Parameter& parameter) {
    static const std::map<std::string, Tab> kPages = {
        {"View", Tab::view},     {"Display", Tab::view}, {"Depth on the display", Tab::view},
        {"Panel", Tab::view},    {"Rig", Tab::rig},      {"Input", Tab::input},
        {"Hardware", Tab::input}};
    const auto found = kPages.find(parameter.group);
    return found == kPages.end() || is_essential(parameter) ? Tab::tune : found->second;
}

void SettingFinder::update(const Settings& drawn, const SourceInfo& source) {
    drawn_.settings = drawn;
    lacking_ = Lacking().in_input(source);
    try {
        lacking_.in_settings(resolve(drawn), true);
    } catch (const UsageError&) {  // The window shows the contradiction, and any setting may be needed to mend it.
    }
}

ParameterList SettingFinder::where(const std::function<bool(const Parameter&)>& wanted) const {
    ParameterList found;
    for (const Parameter& parameter : choices_.parameters().all()) {
        if (wanted(parameter)) found.push_back(&parameter);
    }
    return found;
}

ParameterList SettingFinder::essentials() const {
    ParameterList found = where([&](const Parameter& row) { return is_essential(row) && !lacks(row); });
    std::ranges::sort(found, {}, [](const Parameter* row) { return std::ranges::find(kEssentials, row->name); });
    return found;
}

ParameterList SettingFinder::others(Tab page) const {
    return where([&](const Parameter& row) {
        return has_row(row) && page_of(row) == page && !is_essential(row) && !lacks(row);
    });
}

ParameterList SettingFinder::changed(Tab page) const {
    return where([&](const Parameter& row) {
        return has_row(row) && page_of(row) == page && choices_.differs_from_preset(row);
    });
}

ParameterList SettingFinder::search(std::string query) const {
    query = searchable(std::move(query));
    if (trim(query) == kChanged)
        return where([&](const Parameter& row) { return has_row(row) && choices_.differs_from_preset(row); });
    const auto holds_all = [words = split(query, ' ')](std::string text) {
        text = searchable(std::move(text));
        return std::ranges::all_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
    };
    ParameterList found = where([&](const Parameter& row) {
        return holds_all(fmt::format("{} {} {} {}", row.name, row.group, row.help, fmt::join(row.choices, " ")));
    });
    std::ranges::stable_sort(found, {}, [&](const Parameter* row) {
        return std::tuple(searchable(row->name) != trim(query), !holds_all(row->name), lacks(*row) != nullptr);
    });
    return found;
}

}  // namespace midview
