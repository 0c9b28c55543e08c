// A modal dialogue that lists a folder and lets the user pick or type a file's name.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace midview::ui {

class FileChooser {
public:
    struct Task {
        std::string title = {};
        std::string verb = {};  ///< The label of the button that accepts.
        std::string hint = {};  ///< The hint in the empty name field.
        /// Only files with this extension are listed, and a name to save under gets it. Empty lists all files.
        std::string extension = {};
        std::string folder = {};  ///< The folder to start in, or empty for the one that was last listed.
        std::string name = {};    ///< The name that is proposed.
        bool saves = false;
        bool takes_url = false;
        bool takes_pair = false;  ///< Whether a second field takes the right eye.
        /// Lays out a pane beside the list, if it is set. It may change the name.
        std::function<void(std::string& name)> options = {};
        /// Returns what saving under a path will write, if that is not simply the path.
        std::function<std::string(const std::string& path)> written = {};
        /// Throws an Error if the path cannot be used, if it is set. The dialogue then stays open and shows the cause.
        std::function<void(const std::string& path)> check = {};
        std::function<void(const std::vector<std::string>& paths)> done;
    };

    explicit FileChooser(std::filesystem::path folder = ".") : folder_(std::move(folder)) {}

    /// Shows the dialogue. `task.done` is called from lay_out() once the user accepts a name.
    void open(Task task);
    void lay_out();
    bool is_open() const { return task_.done != nullptr; }

private:
    struct Entry {
        std::string name;
        bool is_folder = false;
    };

    void close() { task_.done = nullptr; }
    void enter(const std::filesystem::path& folder);
    void list_entries();
    void pick(const Entry& entry);
    /// Returns whether Enter has ended the typing in one of them.
    bool name_fields();
    void buttons();
    /// Takes the name. `may_replace` is whether this is the user's answer to the question about an existing file.
    void accept(bool may_replace = false);
    std::string written(const std::string& path) const { return task_.written ? task_.written(path) : path; }
    /// Shows a warning until the name changes.
    void show_warning(const std::string& text);
    /// Turns a typed name into a path, or leaves it alone if it names the demo, a camera or a URL.
    std::string resolved(const std::string& name) const;

    Task task_;
    bool take_keyboard_ = false;
    std::filesystem::path folder_;
    std::vector<Entry> entries_;
    std::string name_;
    std::string right_name_;
    std::string warning_;
    std::string warned_name_;       ///< The name that the warning is about.
    std::string about_to_replace_;  ///< The existing file or folder that the warning asks about, if it does.
};

}  // namespace midview::ui
