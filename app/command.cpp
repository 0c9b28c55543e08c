#include "app/command.hpp"

#include "core/error.hpp"

namespace midview {

std::vector<CommandInfo>& all_commands() {
    static std::vector<CommandInfo> commands;
    return commands;
}

void OutputOption::declare(Parameters& options, std::string help) {
    options.group("Output");
    options.text("output", path_, "FILE", std::move(help)).letter = 'o';
}

const std::string& OutputOption::path() const {
    if (path_.empty()) throw UsageError("no output is named; add -o FILE");
    return path_;
}

}  // namespace midview
