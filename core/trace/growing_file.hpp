// A file that is complete after every addition, so that it can be read while it grows and survives a crash.
#pragma once

#include <string>
#include <string_view>

namespace midview {

/// It grows under a temporary name, and is removed again unless it has been published. Failures throw an Error.
class GrowingFile {
public:
    /// `ending` always stands last.
    GrowingFile(std::string path, std::string ending);
    GrowingFile(const GrowingFile&) = delete;
    GrowingFile& operator=(const GrowingFile&) = delete;
    ~GrowingFile();

    /// If there is no room for it, the file stays as it was.
    void append(std::string_view text);
    /// Gives the file its name, replacing any that had it.
    void publish();

    bool published() const { return current_path_ == path_; }
    const std::string& current_path() const { return current_path_; }

private:
    bool write_at_end(std::string_view text);

    std::string path_;
    std::string current_path_;
    std::string ending_;
    int descriptor_ = -1;
    std::size_t length_ = 0;  ///< Without the ending.
};

}  // namespace midview
