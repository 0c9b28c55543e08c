// A command is one file in commands/, which registers itself.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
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
    std::string arguments;  ///< As the usage line shows them.
    std::size_t min_arguments = 0;
    std::size_t max_arguments = 0;
    std::function<std::unique_ptr<Command>()> make = {};
};

std::vector<CommandInfo>& all_commands();

/// For a constant at namespace scope.
template <class T>
bool register_command(CommandInfo info) {
    info.make = [] { return std::make_unique<T>(); };
    all_commands().push_back(std::move(info));
    return true;
}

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
