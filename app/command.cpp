#include "app/command.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace midview {
namespace {

std::vector<CommandInfo>& registry() {
    static std::vector<CommandInfo> commands;
    return commands;
}

}  // namespace

const std::vector<CommandInfo>& all_commands() {
    return registry();
}

const CommandInfo* find_command(std::string_view name) {
    const auto found = std::ranges::find(registry(), name, &CommandInfo::name);
    return found == registry().end() ? nullptr : &*found;
}

void add_command(CommandInfo info) {
    const auto place = std::ranges::upper_bound(registry(), info.name, {}, &CommandInfo::name);
    registry().insert(place, std::move(info));
}

void OutputOption::declare(Parameters& options, std::string help) {
    options.group("Output");
    options.text("output", path_, "OUT", std::move(help)).letter = 'o';
}

const std::string& OutputOption::path() const {
    if (path_.empty()) throw UsageError("no output is named; add -o FILE");
    return path_;
}

}  // namespace midview
