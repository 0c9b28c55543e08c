// What the name of an input or output says about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace midview {

std::string lower_case(std::string text);

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

/// Whether it has the form scheme://...
bool is_url(const std::string& input);

/// An input as it may be shown or saved: a URL loses its password and the values of its query.
std::string without_password(const std::string& input);

/// A file name with a number in it, written as %d or %03d. Any other percent sign is an ordinary character.
class NumberedName {
public:
    static std::optional<NumberedName> parse(const std::string& path);

    std::string with(std::int64_t number) const;
    /// The numbers for which a file exists, rising.
    std::vector<std::int64_t> existing() const;

private:
    std::string before_;
    std::string after_;
    int digits_ = 0;
};

/// The file of that number, or the path itself if it holds no number.
std::string numbered_or_same(const std::string& path, std::int64_t number);

/// The files that an input names.
struct FileSequence {
    /// One file, unless the name is numbered and no file has that very name. Throws if a sequence has no file at all.
    explicit FileSequence(const std::string& input);

    /// From the lowest number to the highest, missing ones included.
    std::int64_t count() const { return numbers.back() - numbers.front() + 1; }
    std::string file(std::int64_t index) const { return numbered ? numbered->with(numbers.front() + index) : name; }
    std::vector<std::string> existing_files() const;
    /// Throws if a file is missing from `first` up to `end`.
    void require_no_gap(std::int64_t first, std::int64_t end) const;

    std::string name;
    std::optional<NumberedName> numbered;
    std::vector<std::int64_t> numbers = {0};
};

}  // namespace midview
