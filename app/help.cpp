#include "app/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <utility>

namespace midview {
namespace {

using Kind = Parameter::Kind;

constexpr std::size_t kOptionColumn = 28;
constexpr std::size_t kCommandColumn = 13;

/// Splits a text at its spaces, except for those inside brackets.
std::vector<std::string> words_of(std::string_view text) {
    std::vector<std::string> words(1);
    int depth = 0;
    for (const char letter : text) {
        depth += (letter == '[' || letter == '(') - (letter == ']' || letter == ')');
        if (letter == ' ' && depth == 0) {
            words.emplace_back();
        } else {
            words.back() += letter;
        }
    }
    return words;
}

/// Wraps a text between words. The caller has already written the first line's indent.
std::string wrapped(std::string_view text, std::size_t indent, std::size_t width) {
    std::string lines;
    std::size_t column = indent;
    for (const std::string& word : words_of(text)) {
        if (column > indent) {
            const bool fits = column + 1 + word.size() <= width;
            lines += fits ? " " : fmt::format("\n{:{}}", "", indent);
            column = fits ? column + 1 : indent;
        }
        lines += word;
        column += word.size();
    }
    return lines + "\n";
}

/// Formats a term with its text in a second column. A term that reaches into that column gets a line of its own.
std::string entry(std::string_view term, std::string_view text, std::size_t column, std::size_t width) {
    const std::string start = fmt::format("  {}  ", term);
    return (start.size() <= column ? fmt::format("{:<{}}", start, column)
                                   : fmt::format("  {}\n{:{}}", term, "", column)) +
           wrapped(text, column, width);
}

std::string value_form(const Parameter& option) {
    if (option.kind == Kind::choice) return fmt::to_string(fmt::join(option.choices, "|"));
    if (option.kind == Kind::integer) return "N";
    if (option.kind == Kind::real) return "X";
    const bool states_its_count = option.unit.find_first_of(" .") != std::string::npos;
    return option.kind == Kind::list && !states_its_count ? option.unit + "..." : option.unit;
}

}  // namespace

const std::string_view kAboutInputs =
    "INPUT is a still, a %03d sequence, a video, a stream's URL, camera:N or demo. It holds both eyes, or the left one "
    "if RIGHT follows.";

std::vector<std::string> usage_lines(const CommandInfo& command) {
    const bool has_options = !DeclaredCommand(command).options.all().empty();
    const std::string start = "midview " + command.name;
    std::vector<std::string> lines{start};
    for (const std::string& word : words_of(command.arguments)) {
        if (word == "|") {
            lines.push_back(start);
        } else if (!word.empty()) {
            lines.back() += " " + word;
        }
    }
    for (std::string& line : lines) line += has_options ? " [OPTIONS]" : "";
    return lines;
}

std::vector<OptionGroup> groups_of(const Parameters& parameters) {
    std::vector<OptionGroup> groups;
    for (const Parameter& option : parameters.all()) {
        const std::string name = option.group.empty() ? "Options" : option.group;
        auto group = std::ranges::find(groups, name, &OptionGroup::name);
        if (group == groups.end()) group = groups.insert(group, {name, {}});
        group->options.push_back(&option);
        if (option.letter == 'o') std::rotate(groups.begin(), group, group + 1);
    }
    return groups;
}

std::string flag_form(const Parameter& option) {
    const std::string dashes = option.letter ? fmt::format("-{}, --", option.letter) : "--";
    if (option.kind == Kind::flag) return dashes + (option.text() == "true" ? "[no-]" : "") + option.name;
    return fmt::format("{}{} {}", dashes, option.name, value_form(option));
}

std::string limits_text(const Parameter& option) {
    if (option.kind != Kind::integer && option.kind != Kind::real) return "";
    const Limits& limits = option.limits;
    const std::string unit = option.unit.empty() ? "" : " " + option.unit;
    if (limits.max == INT_MAX) return fmt::format("{} or more{}", limits.min, unit);
    return fmt::format("{} to {}{}{}", limits.min, limits.max, unit,
                       limits.step == 1 ? "" : fmt::format(" in steps of {}", limits.step));
}

std::string default_text(const Parameter& option) {
    const std::string text = option.text();
    if (option.kind == Kind::flag) return text == "true" ? "on" : "";
    return option.kind == Kind::size && text == "0x0" ? "" : text;
}

std::string describe(const Parameter& option) {
    std::string facts = limits_text(option);
    if (const std::string initial = default_text(option); !initial.empty()) {
        facts += fmt::format("{}default {}", facts.empty() ? "" : "; ", initial);
    }
    return facts.empty() ? option.help : fmt::format("{} [{}]", option.help, facts);
}

std::string overview_help(std::size_t width) {
    std::string text = wrapped("Midview turns a stereo photo, film or camera into the views in between.", 0, width);
    text += "\nUsage: midview COMMAND [ARGUMENTS] [OPTIONS]\n";
    text += fmt::format("       midview [INPUT [RIGHT]] [OPTIONS]    the same as `midview {}`\n", kDefaultCommand);
    text += "       midview --version\n\nCommands:\n";
    for (const CommandInfo& command : all_commands())
        text += entry(command.name, command.summary, kCommandColumn, width);
    return text + "\n`midview COMMAND --help` lists a command's options.\n";
}

std::string command_help(const CommandInfo& command, std::size_t width) {
    std::string text = wrapped(command.summary + ".", 0, width) + "\n";
    std::string_view label = "Usage: ";
    for (const std::string& line : usage_lines(command)) {
        text += fmt::format("{:7}{}", std::exchange(label, ""), wrapped(line, 7, width));
    }
    if (command.arguments.find("INPUT") != std::string::npos)
        text += fmt::format("\n{}", wrapped(kAboutInputs, 0, width));
    const DeclaredCommand declared(command);
    for (const OptionGroup& group : groups_of(declared.options)) {
        text += fmt::format("\n{}:\n", group.name);
        for (const Parameter* option : group.options) {
            text += entry(flag_form(*option), describe(*option), kOptionColumn, width);
        }
    }
    return text;
}

}  // namespace midview
