// A dialogue that lists a folder and takes a name.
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
        std::string verb = {};       ///< On the button.
        std::string hint = {};       ///< Stands in the empty name field.
        std::string extension = {};  ///< Of the files to list, and of a saved one that is typed without; empty for all.
        bool saves = false;
        bool takes_pair = false;
        std::function<void(const std::vector<std::string>& paths)> done;
    };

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
    void accept();
    std::string resolved(const std::string& name) const;

    Task task_;
    bool take_keyboard_ = false;
    std::filesystem::path folder_ = ".";
    std::vector<Entry> entries_;
    std::string name_;
    std::string right_name_;
    std::string warning_;
    std::string about_to_replace_;
};

}  // namespace midview::ui
