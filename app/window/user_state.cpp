#include "app/window/user_state.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "core/log.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

/// Each line holds the number of an input's names, and then those in quotes. So a name may hold any bytes.
constexpr const char* kRecentFile = "recent";
/// Only this file's presence counts.
constexpr const char* kWelcomedFile = "welcomed";

UserState::Input absolute_names(UserState::Input input) {
    std::error_code unknown;
    for (std::string& name : input) name = fs::absolute(name, unknown).lexically_normal();
    return input;
}

}  // namespace

fs::path user_state_folder() {
    if (const char* state = std::getenv("XDG_STATE_HOME"); state && *state == '/') return fs::path(state) / "midview";
    const char* home = std::getenv("HOME");
    return home && *home ? fs::path(home) / ".local/state/midview" : fs::path();
}

UserState::UserState(fs::path folder) : folder_(std::move(folder)) {
    std::error_code unknown;
    welcomed_ = !folder_.empty() && fs::exists(folder_ / kWelcomedFile, unknown);
    read_recent();
}

void UserState::read_recent() {
    if (folder_.empty()) return;
    recent_.clear();
    std::ifstream file(folder_ / kRecentFile);
    for (int count = 0; recent_.size() < kMostRecent && file >> count && count > 0;) {
        Input input;
        for (std::string name; std::ssize(input) < count && file >> std::quoted(name);) input.push_back(name);
        if (file) recent_.push_back(std::move(input));
    }
}

void UserState::add_recent(const Input& input, const Input& superseded) {
    read_recent();  // Another window may have added to the list.
    std::erase(recent_, absolute_names(superseded));
    std::erase(recent_, absolute_names(input));
    recent_.insert(recent_.begin(), absolute_names(input));
    recent_.resize(std::min(recent_.size(), kMostRecent));
    std::ostringstream lines;
    for (const Input& names : recent_) {
        lines << names.size();
        for (const std::string& name : names) lines << ' ' << std::quoted(name);
        lines << '\n';
    }
    write(kRecentFile, lines.str());
}

void UserState::clear_recent() {
    recent_.clear();
    write(kRecentFile, "");
}

void UserState::set_welcomed() {
    if (!std::exchange(welcomed_, true)) write(kWelcomedFile, "");
}

void UserState::write(const char* name, const std::string& contents) {
    if (folder_.empty()) return;
    try {
        fs::create_directories(folder_);
        write_whole_file(folder_ / name, contents);
    } catch (const std::exception& failure) {
        warn("the window will not remember recent files: {}", failure.what());
        folder_.clear();
    }
}

}  // namespace midview
