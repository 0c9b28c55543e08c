#include "app/command_line.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "app/help.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "media/file_names.hpp"
#include "media/write/sink.hpp"

namespace midview {
namespace {

/// The words that followed one use of a list's flag.
struct TypedList {
    const Parameter* option;
    Arguments words;
};

void add_option(CLI::App& parser, const Parameter& option, CommandCall& call, std::vector<TypedList>& lists) {
    const std::string names = (option.letter ? fmt::format("-{},--", option.letter) : "--") + option.name;
    if (option.kind == Parameter::Kind::list) {
        const auto add = [&](const Arguments& words) { lists.push_back({&option, words}); };
        parser.add_option_function<Arguments>(names, add)->trigger_on_parse();
        return;
    }
    CLI::Option* added = option.kind == Parameter::Kind::flag
                             ? parser.add_flag(fmt::format("{},!--no-{}", names, option.name))
                             : parser.add_option(names);
    added->take_last()->each([&](const std::string& value) { call.values[option.name] = value; });
}

/// A list option takes every word up to the next flag, so when it is typed before the arguments it swallows them too.
/// This moves them back. The arguments start at the first word whose extension differs from that of the list's first
/// word, once the list has as many words as its form requires.
void split_off_arguments(TypedList& list, Arguments& arguments) {
    const std::vector<std::string_view> form = split(list.option->unit, ' ');
    const auto demanded = std::ranges::count_if(form, [](std::string_view word) { return !word.starts_with('['); });
    const auto first = std::find_if(
        list.words.begin() + std::min(demanded, std::ssize(list.words)), list.words.end(),
        [kind = extension_of(list.words.front())](const std::string& word) { return extension_of(word) != kind; });
    arguments.insert(arguments.end(), first, list.words.end());
    list.words.erase(first, list.words.end());
}

[[noreturn]] void refuse_unknown_option(const CommandInfo& command, const Parameters& options, std::string_view word) {
    const std::string_view flag = word.substr(0, word.find('='));
    const std::string_view name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
    const std::string nearest = nearest_name(name, options);
    const bool alike = 2 * edit_distance(name, nearest) <= name.size();
    throw UsageError("{0} has no option {1}; {2}see `midview {0} --help`", command.name, flag,
                     alike ? fmt::format("the nearest is --{}, or ", nearest) : "");
}

void require_argument_count(const CommandInfo& command, const CommandCall& call, const std::vector<TypedList>& lists) {
    const std::size_t count = call.arguments.size();
    if (count >= command.min_arguments && (count <= command.max_arguments || call.values.contains("cameras"))) return;
    const bool too_few = count < command.min_arguments;
    const auto greedy = std::ranges::find_if(lists, [](const TypedList& list) { return list.words.size() > 1; });
    throw UsageError("too {} arguments; the form is `{}`{}", too_few ? "few" : "many",
                     fmt::join(usage_lines(command), "` or `"),
                     too_few && greedy != lists.end()
                         ? fmt::format("; --{} took all the words after it, so put it last", greedy->option->name)
                         : "");
}

/// Returns the terminal's width, limited to what reads well.
std::size_t help_width() {
    winsize terminal{};
    const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0;
    return known ? std::clamp<std::size_t>(terminal.ws_col, 60, 120) : 100;
}

void run_command(const CommandInfo& info, Arguments words) {
    const DeclaredCommand declared(info);
    const CommandCall call = parse_call(info, declared.options, std::move(words));
    if (call.wants_help) return fmt::print("{}", command_help(info, help_width()));

    // Options apply in the order of declaration, not of typing, so a preset comes before the flags that adjust it.
    for (const Parameter& option : declared.options.all()) {
        const auto typed = call.values.find(option.name);
        if (typed == call.values.end()) continue;
        option.assign(typed->second);
        declared.command->typed.insert(option.name);
        declared.command->idle_flags.watch(option);
    }
    declared.command->run(call.arguments);
    declared.command->idle_flags.report();
}

/// Throws if the word looks like a misspelt command. The default command would take it for an input and report a
/// missing file.
void refuse_mistyped_command(const std::string& word) {
    constexpr std::size_t kMaxTypos = 2;
    const bool plain_word = word.size() > kMaxTypos && word.find_first_of("-./:") == std::string::npos;
    if (std::error_code unknown; !plain_word || std::filesystem::exists(word, unknown)) return;
    for (const CommandInfo& command : all_commands()) {
        if (edit_distance(word, command.name) > kMaxTypos) continue;
        throw UsageError("there is no command or file {}; the nearest command is {}", word, command.name);
    }
}

void dispatch(Arguments words) {
    const std::string first = words.empty() ? "" : words.front();
    if (first == "--version") return fmt::print("midview {}\n", MIDVIEW_VERSION);
    if (first == "--help" || first == "-h" || first == "help") {
        const CommandInfo* topic = words.size() > 1 ? find_command(words[1]) : nullptr;
        return fmt::print("{}", topic ? command_help(*topic, help_width()) : overview_help(help_width()));
    }
    if (const CommandInfo* command = find_command(first))
        return run_command(*command, {words.begin() + 1, words.end()});
    refuse_mistyped_command(first);
    run_command(*find_command(kDefaultCommand), std::move(words));
}

}  // namespace

CommandCall parse_call(const CommandInfo& command, const Parameters& options, Arguments words) {
    CommandCall call;
    std::vector<TypedList> lists;
    CLI::App parser;
    parser.add_option("arguments", call.arguments);
    for (const Parameter& option : options.all()) add_option(parser, option, call, lists);
    try {
        std::ranges::reverse(words);  // CLI11 reads the words from the back.
        parser.parse(words);
    } catch (const CLI::CallForHelp&) {
        return {.arguments = {}, .values = {}, .wants_help = true};
    } catch (const CLI::ExtrasError&) {
        refuse_unknown_option(command, options, parser.remaining().front());
    } catch (const CLI::ArgumentMismatch& failure) {
        const std::string_view text = failure.what();  // CLI11's message starts with the flag and a colon.
        throw UsageError("{} needs a value; see `midview {} --help`", text.substr(0, text.find(':')), command.name);
    } catch (const CLI::ParseError& failure) {
        throw UsageError("{}; see `midview {} --help`", failure.what(), command.name);
    }

    const bool arguments_missing = call.arguments.empty();
    for (TypedList& list : lists) {
        if (arguments_missing) split_off_arguments(list, call.arguments);
        std::string& value = call.values[list.option->name];
        value += fmt::format("{}{}", value.empty() ? "" : "\n", fmt::join(list.words, "\n"));
    }
    require_argument_count(command, call, lists);
    return call;
}

int run_command_line(Arguments words) {
    try {
        dispatch(std::move(words));
        if (std::fflush(stdout) != 0) throw Error("cannot write to standard output: {}", std::strerror(errno));
        return 0;
    } catch (const ReaderGone&) {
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
