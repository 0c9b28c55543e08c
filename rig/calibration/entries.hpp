// Reads a calibration file in whichever syntax it has: YAML, OpenCV's XML, a named value a line, or bare rows.
#pragma once

#include <string>
#include <vector>

namespace midview {

/// Names and texts are cut to this length, which no value of a calibration comes near.
inline constexpr std::size_t kLongestEntry = 2048;

struct Entry {
    /// One in a section is `section.name`, and a matrix goes by its own. Bare rows are `row0`, `row1` and so on.
    std::string name;
    std::string text;  ///< Of a list or matrix, its items in order.
    int line = 0;      ///< From 1.
};

/// In the file's order. Throws an Error that names the file, and the line of a fault in its syntax.
std::vector<Entry> read_entries(const std::string& path);

}  // namespace midview
