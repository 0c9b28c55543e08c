#include "app/command_line.hpp"

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {
namespace {

constexpr std::string_view kDefaultCommand = "play";

const CommandInfo* find_command(std::string_view name) {
    const auto found = std::ranges::find(all_commands(), name, &CommandInfo::name);
    return found == all_commands().end() ? nullptr : &*found;
}

void print_overview() {
    fmt::print("Midview turns a stereo photo, film or camera into in-between views.\n\n");
    fmt::print("Usage: midview [COMMAND] [ARGUMENTS] [OPTIONS]\n\n");
    std::ranges::sort(all_commands(), {}, &CommandInfo::name);
    for (const CommandInfo& command : all_commands()) fmt::print("  {:<11}{}\n", command.name, command.summary);
    fmt::print("\nThe default is `{}`. `midview COMMAND --help` lists a command's options.\n", kDefaultCommand);
}

std::string value_form(const Parameter& parameter) {
    if (parameter.kind == Parameter::Kind::choice) return fmt::to_string(fmt::join(parameter.choices, "|"));
    if (parameter.kind != Parameter::Kind::integer && parameter.kind != Parameter::Kind::real) return parameter.unit;
    return fmt::format("{}..{}{}{}", parameter.limits.min, parameter.limits.max, parameter.unit.empty() ? "" : " ",
                       parameter.unit);
}

CLI::Option* add_option(CLI::App& parser, const Parameter& parameter) {
    const std::string names = (parameter.letter ? fmt::format("-{},--", parameter.letter) : "--") + parameter.name;
    const std::string initial = parameter.text();
    if (parameter.kind == Parameter::Kind::flag) {
        return parser.add_flag(initial == "true" ? fmt::format("{},!--no-{}", names, parameter.name) : names)
            ->description(parameter.help);
    }
    CLI::Option* option = parser.add_option(names)->description(parameter.help)->type_name(value_form(parameter));
    option->default_str(initial);
    return parameter.kind == Parameter::Kind::list ? option->expected(1, -1)->allow_extra_args()->take_all()
                                                   : option->take_last();
}

std::string typed_value(const CLI::Option& option, const Parameter& parameter) {
    if (parameter.kind == Parameter::Kind::list) return fmt::to_string(fmt::join(option.results(), "\n"));
    return option.results().back();
}

void run_command(const CommandInfo& info, Arguments words) {
    const std::unique_ptr<Command> command = info.make();
    Parameters parameters;
    command->declare(parameters);

    CLI::App parser(info.summary, "midview " + info.name);
    Arguments arguments;
    if (info.max_arguments > 0) parser.add_option("arguments", arguments, info.arguments)->type_name("");
    std::vector<CLI::Option*> options;
    for (const Parameter& parameter : parameters.all()) {
        options.push_back(add_option(parser, parameter)->group(parameter.group.empty() ? "Options" : parameter.group));
    }
    try {
        std::ranges::reverse(words);  // CLI11 takes them from the back.
        parser.parse(words);
    } catch (const CLI::CallForHelp&) {
        return fmt::print("{}", parser.help());
    } catch (const CLI::ParseError& failure) {
        throw UsageError("{}; see `midview {} --help`", failure.what(), info.name);
    }
    const bool takes_a_list = std::ranges::any_of(
        options, [](const CLI::Option* option) { return option->get_allow_extra_args() && option->count() > 1; });
    if (arguments.size() < info.min_arguments || arguments.size() > info.max_arguments) {
        throw UsageError(
            "too {} arguments; the form is `midview {} {} [OPTIONS]`{}",
            arguments.size() < info.min_arguments ? "few" : "many", info.name, info.arguments,
            arguments.empty() && takes_a_list ? ", since an option that takes files takes all that follow it" : "");
    }

    // In the order of declaration, not of typing: a preset comes before the flags that adjust it.
    for (std::size_t index = 0; index < options.size(); ++index) {
        const Parameter& parameter = parameters.all()[index];
        if (options[index]->count() == 0) continue;
        parameter.assign(typed_value(*options[index], parameter));
        command->typed.insert(parameter.name);
    }
    command->run(arguments);
}

void dispatch(Arguments words) {
    const std::string first = words.empty() ? "" : words.front();
    if (first == "--help" || first == "-h" || first == "help") return print_overview();
    if (first == "--version") return fmt::print("midview {}\n", MIDVIEW_VERSION);
    const CommandInfo* command = find_command(first);
    if (command) {
        words.erase(words.begin());
    } else if (command = find_command(kDefaultCommand); !command) {
        throw UsageError("there is no command {}; see `midview --help`", first);
    }
    run_command(*command, std::move(words));
}

}  // namespace

int run_command_line(Arguments words) {
    try {
        dispatch(std::move(words));
        if (std::fflush(stdout) != 0) throw Error("cannot write to standard output: {}", std::strerror(errno));
        return 0;
    } catch (const UsageError& failure) {
        log(Severity::error, failure.what());
        return 2;
    } catch (const std::exception& failure) {
        log(Severity::error, failure.what());
        return 1;
    }
}

}  // namespace midview
