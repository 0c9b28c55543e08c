// Generates the completion scripts for bash, zsh and fish.
#include <fmt/format.h>

#include "app/command.hpp"
#include "packaging/reference/reference.hpp"

namespace midview {
namespace {

using Kind = Parameter::Kind;

/// One spelling of an option, such as --output or -o.
struct Flag {
    std::string word;
    std::string help;
    enum class Value { none, choice, file, other } value;
    std::string choices;  ///< The choices, separated by spaces.
};

Flag::Value value_of(const Parameter& option) {
    if (option.kind == Kind::flag) return Flag::Value::none;
    if (option.kind == Kind::choice) return Flag::Value::choice;
    return option.kind == Kind::text || option.kind == Kind::list ? Flag::Value::file : Flag::Value::other;
}

std::vector<Flag> flags_of(const CommandInfo& command) {
    std::vector<Flag> flags{{"--help", "List the options", Flag::Value::none, ""}};
    const DeclaredCommand declared(command);
    for (const Parameter& option : declared.options.all()) {
        const auto add = [&](std::string word, std::string help) {
            flags.push_back(
                {std::move(word), std::move(help), value_of(option), fmt::to_string(fmt::join(option.choices, " "))});
        };
        add("--" + option.name, option.help);
        if (option.letter) add({'-', option.letter}, option.help);
        if (option.kind == Kind::flag && option.text() == "true")
            add("--no-" + option.name, "Turn off --" + option.name);
    }
    return flags;
}

std::string command_names() {
    std::vector<std::string> names;
    for (const CommandInfo& command : all_commands()) names.push_back(command.name);
    return fmt::to_string(fmt::join(names, " "));
}

/// Double-quotes text in a way that all three shells accept.
std::string in_quotes(std::string_view text) {
    std::string plain(text);
    std::erase(plain, '`');  // Fish would keep a backslash before it.
    return fmt::format("\"{}\"", escaped(plain, "\"$\\"));
}

constexpr std::string_view kBash =
    R"sh(# Completion for midview in bash. Where nothing is offered here, bash offers file names.
_midview() {{
    local word=$2 previous=$3 commands="{commands}" command={default_command} offers flags
    ((COMP_CWORD > 1)) && [[ " $commands " == *" ${{COMP_WORDS[1]}} "* ]] && command=${{COMP_WORDS[1]}}
    [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
    case $command in
{cases}    esac
    if [[ -z ${{offers-}} && $word == -* ]]; then
        offers=$flags
        ((COMP_CWORD > 1)) || offers+=" --version"
    fi
    mapfile -t COMPREPLY < <(compgen -W "${{offers-}}" -- "$word")
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -W "$commands" -f -- "$word")
    fi
}}
complete -o default -F _midview midview
)sh";

constexpr std::string_view kZsh = R"sh(#compdef midview
local -a names=({commands}) flags summaries=(
{summaries})
local command={default_command}
if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe command summaries
elif ((CURRENT > 2 && $names[(Ie)$words[2]])); then
    command=$words[2]
    shift words
    ((CURRENT--))
fi
case $command in
{cases}esac
_arguments -S $flags '*:file:_files'
)sh";

std::string zsh_specification(const Flag& flag) {
    const std::string action = flag.value == Flag::Value::none     ? ""
                               : flag.value == Flag::Value::choice ? fmt::format(":value:({})", flag.choices)
                               : flag.value == Flag::Value::file   ? ":value:_files"
                                                                   : ":value: ";
    return in_quotes(fmt::format("{}[{}]{}", flag.word, escaped(flag.help, "[]"), action));
}

std::string fish_line(const Flag& flag, const std::string& condition) {
    const std::string value = flag.value == Flag::Value::none     ? ""
                              : flag.value == Flag::Value::choice ? fmt::format(" -x -a {}", in_quotes(flag.choices))
                              : flag.value == Flag::Value::file   ? " -r"
                                                                  : " -x";
    const std::string name =
        fmt::format("-{} {}", flag.word[1] == '-' ? 'l' : 's', flag.word.substr(flag.word.find_first_not_of('-')));
    return fmt::format("complete -c midview -n '{}' {}{} -d {}\n", condition, name, value, in_quotes(flag.help));
}

}  // namespace

std::string bash_completion() {
    std::string cases;
    for (const CommandInfo& command : all_commands()) {
        std::vector<std::string> words;
        std::string choices;
        for (const Flag& flag : flags_of(command)) {
            words.push_back(flag.word);
            if (flag.value != Flag::Value::choice) continue;
            choices += fmt::format("                {}) offers={} ;;\n", flag.word, in_quotes(flag.choices));
        }
        cases += fmt::format("        {})\n            flags=\"{}\"\n", command.name, fmt::join(words, " "));
        if (!choices.empty()) cases += fmt::format("            case $previous in\n{}            esac\n", choices);
        cases += "            ;;\n";
    }
    return fmt::format(kBash, fmt::arg("commands", command_names()), fmt::arg("default_command", kDefaultCommand),
                       fmt::arg("cases", cases));
}

std::string zsh_completion() {
    std::string summaries, cases;
    for (const CommandInfo& command : all_commands()) {
        summaries += fmt::format("    {}\n", in_quotes(command.name + ":" + command.summary));
        cases += fmt::format("    {}) flags=(\n", command.name);
        for (const Flag& flag : flags_of(command)) cases += fmt::format("        {}\n", zsh_specification(flag));
        cases += "    ) ;;\n";
    }
    return fmt::format(kZsh, fmt::arg("commands", command_names()), fmt::arg("summaries", summaries),
                       fmt::arg("default_command", kDefaultCommand), fmt::arg("cases", cases));
}

std::string fish_completion() {
    std::string text = "# Completion for midview in fish.\n";
    for (const CommandInfo& command : all_commands()) {
        text += fmt::format("complete -c midview -n __fish_use_subcommand -a {} -d {}\n", command.name,
                            in_quotes(command.summary));
        std::string condition = "__fish_seen_subcommand_from " + command.name;
        if (command.name == kDefaultCommand)
            condition += fmt::format("; or not __fish_seen_subcommand_from {}", command_names());
        for (const Flag& flag : flags_of(command)) text += fish_line(flag, condition);
    }
    return text;
}

}  // namespace midview
