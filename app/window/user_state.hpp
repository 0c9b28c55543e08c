// What the window remembers from one run to the next: the recent inputs, and whether it has introduced itself.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace midview {

/// Returns $XDG_STATE_HOME/midview or ~/.local/state/midview, or an empty path if neither variable is set.
std::filesystem::path user_state_folder();

/// The state lies in small files, which several windows may share. A file that cannot be read counts as empty, and one
/// that cannot be written draws one warning.
class UserState {
public:
    /// The names of one input: a file, or one for each eye or camera.
    using Input = std::vector<std::string>;

    static constexpr std::size_t kMostRecent = 9;

    /// With an empty path, nothing is read or written.
    explicit UserState(std::filesystem::path folder);

    /// Returns the recent inputs, newest first, by their absolute paths.
    const std::vector<Input>& recent() const { return recent_; }
    /// Puts an input first, and removes `superseded` from the list.
    void add_recent(const Input& input, const Input& superseded = {});
    void clear_recent();

    bool welcomed() const { return welcomed_; }
    void set_welcomed();

private:
    void read_recent();
    void write(const char* name, const std::string& contents);

    std::filesystem::path folder_;
    std::vector<Input> recent_;
    bool welcomed_ = false;
};

}  // namespace midview
