#include "app/command_line.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "app/command_call.hpp"
#include "app/help.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace midview {
namespace {

/// The terminal's, within what reads well.
std::size_t help_width() {
    winsize terminal{};
    const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0;
    return known ? std::clamp<std::size_t>(terminal.ws_col, 60, 120) : 100;
}

void run_command(const CommandInfo& info, Arguments words) {
    const DeclaredCommand declared(info);
    const CommandCall call = parse_call(info, declared.options, std::move(words));
    if (call.wants_help) return fmt::print("{}", command_help(info, help_width()));

    // In the order of declaration, not of typing: a preset comes before the flags that adjust it.
    for (const Parameter& option : declared.options.all()) {
        const auto typed = call.values.find(option.name);
        if (typed == call.values.end()) continue;
        option.assign(typed->second);
        declared.command->typed.insert(option.name);
    }
    declared.command->run(call.arguments);
}

/// Otherwise the default command would take it for an input, and report a missing file.
void refuse_mistyped_command(const std::string& word) {
    constexpr std::size_t kMostSlips = 2;
    const bool plain_word = word.size() > kMostSlips && word.find_first_of("-./:") == std::string::npos;
    if (std::error_code unknown; !plain_word || std::filesystem::exists(word, unknown)) return;
    for (const CommandInfo& command : all_commands()) {
        if (edit_distance(word, command.name) > kMostSlips) continue;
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
