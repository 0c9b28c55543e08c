#include "app/command_call.hpp"

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "app/help.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "media/file_names.hpp"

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

/// A list takes every word up to the next flag, so typed before the arguments it takes them too. They start at the
/// first word that is another kind of file than the list's first, once the list has the words that its form demands.
void take_back_arguments(TypedList& list, Arguments& arguments) {
    const std::vector<std::string_view> form = split(list.option->unit, ' ');
    const auto demanded = std::ranges::count_if(form, [](std::string_view word) { return !word.starts_with('['); });
    const auto first = std::find_if(
        list.words.begin() + std::min(demanded, std::ssize(list.words)), list.words.end(),
        [kind = extension_of(list.words.front())](const std::string& word) { return extension_of(word) != kind; });
    arguments.insert(arguments.end(), first, list.words.end());
    list.words.erase(first, list.words.end());
}

[[noreturn]] void refuse_word(const CommandInfo& command, const Parameters& options, std::string_view word) {
    const std::string_view flag = word.substr(0, word.find('='));
    const std::string_view name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
    const std::string nearest = nearest_name(name, options);
    const bool alike = 2 * edit_distance(name, nearest) <= name.size();
    throw UsageError("{0} has no option {1}; {2}see `midview {0} --help`", command.name, flag,
                     alike ? fmt::format("the nearest is --{}, or ", nearest) : "");
}

void require_argument_count(const CommandInfo& command, std::size_t count, const std::vector<TypedList>& lists) {
    if (count >= command.min_arguments && count <= command.max_arguments) return;
    const bool too_few = count < command.min_arguments;
    const auto greedy = std::ranges::find_if(lists, [](const TypedList& list) { return list.words.size() > 1; });
    throw UsageError("too {} arguments; the form is `{}`{}", too_few ? "few" : "many",
                     fmt::join(usage_lines(command), "` or `"),
                     too_few && greedy != lists.end()
                         ? fmt::format("; --{} took all the words after it, so put it last", greedy->option->name)
                         : "");
}

}  // namespace

CommandCall parse_call(const CommandInfo& command, const Parameters& options, Arguments words) {
    CommandCall call;
    std::vector<TypedList> lists;
    CLI::App parser;
    parser.add_option("arguments", call.arguments);
    for (const Parameter& option : options.all()) add_option(parser, option, call, lists);
    try {
        std::ranges::reverse(words);  // CLI11 takes them from the back.
        parser.parse(words);
    } catch (const CLI::CallForHelp&) {
        return {.arguments = {}, .values = {}, .wants_help = true};
    } catch (const CLI::ExtrasError&) {
        refuse_word(command, options, parser.remaining().front());
    } catch (const CLI::ArgumentMismatch& failure) {
        const std::string_view text = failure.what();  // It starts with the flag and a colon.
        throw UsageError("{} needs a value; see `midview {} --help`", text.substr(0, text.find(':')), command.name);
    } catch (const CLI::ParseError& failure) {
        throw UsageError("{}; see `midview {} --help`", failure.what(), command.name);
    }

    const bool arguments_missing = call.arguments.empty();
    for (TypedList& list : lists) {
        if (arguments_missing) take_back_arguments(list, call.arguments);
        std::string& value = call.values[list.option->name];
        value += fmt::format("{}{}", value.empty() ? "" : "\n", fmt::join(list.words, "\n"));
    }
    require_argument_count(command, call.arguments.size(), lists);
    return call;
}

}  // namespace midview
