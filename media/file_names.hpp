// Parses the names of inputs and outputs: extensions, URLs, pairs of eyes and numbered sequences.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace midview {

/// Returns the path's extension in lower case, with its dot.
std::string extension_of(const std::string& path);

/// Returns whether `input` has the form scheme://...
bool is_url(const std::string& input);

/// Returns `input` in a form that is safe to show or save. A URL's password and query values become `***`.
std::string without_password(const std::string& input);

/// One photograph of a folder: a file that holds both eyes, or the left and the right file.
struct NamedPhotograph {
    std::string stem;  ///< The file's name without its folder, its extension or the mark of an eye.
    std::vector<std::string> files;
};

/// Pairs the files whose names differ only in the mark of an eye, as "a_L.jpg" and "a_R.jpg" or "left01.png" and
/// "right01.png" do. Every other file stands alone. The result is in order of the first file's name.
std::vector<NamedPhotograph> pair_by_name(std::vector<std::string> paths);

/// A file name with a frame number in it, written as %d or %03d. Any other percent sign is an ordinary character.
class NumberedName {
public:
    /// Returns nothing if the path's last component has no number pattern.
    static std::optional<NumberedName> parse(const std::string& path);

    std::string with(std::int64_t number) const;
    /// Returns the numbers for which a file exists, in ascending order.
    std::vector<std::int64_t> existing() const;

private:
    std::string before_;
    std::string after_;
    int digits_ = 0;
};

/// Returns the name of file `number` of a sequence, or `path` itself if it has no number pattern.
std::string numbered_or_same(const std::string& path, std::int64_t number);

/// The files that one input names: a single file or a numbered sequence. Indices count from its first file.
struct FileSequence {
    /// `input` is a sequence only if it has a number pattern and no file has that literal name. Throws an Error if a
    /// sequence has no files.
    explicit FileSequence(const std::string& input);

    /// Returns the length from the lowest number to the highest, missing files included.
    std::int64_t count() const { return numbers.back() - numbers.front() + 1; }
    std::string file(std::int64_t index) const { return numbered ? numbered->with(numbers.front() + index) : name; }
    std::vector<std::string> existing_files() const;
    /// Throws an Error if a file with an index in [first, end) is missing.
    void require_no_gap(std::int64_t first, std::int64_t end) const;

    std::string name;
    std::optional<NumberedName> numbered;
    std::vector<std::int64_t> numbers = {0};
};

}  // namespace midview
