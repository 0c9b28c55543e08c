// A command is one file in commands/, which registers itself.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "app/idle_flags.hpp"
#include "core/parameters.hpp"

namespace midview {

using Arguments = std::vector<std::string>;

class Command {
public:
    virtual ~Command() = default;

    /// Declares the command's flags. The values that the user typed are assigned before run().
    virtual void declare(Parameters& options) = 0;
    /// Runs the command. It reports failure by throwing an Error, or a UsageError for a wrong call.
    virtual void run(const Arguments& arguments) = 0;

    /// The names of the flags that the user typed. They tell a typed default value from one that was left alone.
    std::set<std::string> typed;
    /// A command reports to this as soon as it knows its input and output. What the flags alone make idle is reported
    /// after run() in any case.
    mutable IdleFlags idle_flags;
};

struct CommandInfo {
    std::string name;
    std::string summary;
    /// The arguments and required flags as the usage line shows them. " | " separates alternative forms.
    std::string arguments;
    std::size_t min_arguments = 0;
    std::size_t max_arguments = 0;
    std::function<std::unique_ptr<Command>()> make = {};
};

/// The command that runs when the first word names none.
inline constexpr std::string_view kDefaultCommand = "play";

/// Returns the registered commands, sorted by name.
const std::vector<CommandInfo>& all_commands();
/// Returns null if no command has that name.
const CommandInfo* find_command(std::string_view name);
void add_command(CommandInfo info);

/// Registers a command class. The result lets a constant at namespace scope make the call.
template <class T>
bool register_command(CommandInfo info) {
    info.make = [] { return std::make_unique<T>(); };
    add_command(std::move(info));
    return true;
}

/// A new instance of a command, together with its options at their defaults.
struct DeclaredCommand {
    explicit DeclaredCommand(const CommandInfo& info) : command(info.make()) { command->declare(options); }

    std::unique_ptr<Command> command;
    Parameters options;
};

/// The `-o` option of a command that requires an output.
class OutputOption {
public:
    void declare(Parameters& options, std::string help);
    /// Returns the output's name, or throws a UsageError if the option was left out.
    const std::string& path() const;

private:
    std::string path_;
};

}  // namespace midview
