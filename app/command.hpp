// A command is one file in commands/, which registers itself.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/parameters.hpp"

namespace midview {

using Arguments = std::vector<std::string>;

class Command {
public:
    virtual ~Command() = default;

    /// The flags. What the user typed for them is assigned before run().
    virtual void declare(Parameters& options) = 0;
    /// Fails by throwing an Error, or a UsageError for a wrong call.
    virtual void run(const Arguments& arguments) = 0;

    /// The names of the flags that the user typed, for a default that must yield even to its own value.
    std::set<std::string> typed;
};

struct CommandInfo {
    std::string name;
    std::string summary;
    std::string arguments;  ///< As the usage line shows them, with the flags that must be given; " | " parts two forms.
    std::size_t min_arguments = 0;
    std::size_t max_arguments = 0;
    std::function<std::unique_ptr<Command>()> make = {};
};

/// What runs when the first word names no command.
inline constexpr std::string_view kDefaultCommand = "play";

/// Sorted by name.
const std::vector<CommandInfo>& all_commands();
/// Null if there is none of that name.
const CommandInfo* find_command(std::string_view name);
void add_command(CommandInfo info);

/// For a constant at namespace scope.
template <class T>
bool register_command(CommandInfo info) {
    info.make = [] { return std::make_unique<T>(); };
    add_command(std::move(info));
    return true;
}

/// A new command, with its options at their defaults.
struct DeclaredCommand {
    explicit DeclaredCommand(const CommandInfo& info) : command(info.make()) { command->declare(options); }

    std::unique_ptr<Command> command;
    Parameters options;
};

/// Declares `-o`, and gives its value.
class OutputOption {
public:
    void declare(Parameters& options, std::string help);
    /// Throws a UsageError if the option was left out.
    const std::string& path() const;

private:
    std::string path_;
};

}  // namespace midview
