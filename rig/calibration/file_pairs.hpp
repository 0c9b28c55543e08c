// Pairs the left and right files of a set of calibration pictures.
#pragma once

#include <string>
#include <vector>

namespace midview {

/// Returns the sorted files that a shell pattern matches, or the file of exactly that name. Throws an Error if none
/// match.
std::vector<std::string> expand_pattern(const std::string& pattern);

struct FilePairs {
    std::vector<std::vector<std::string>> pairs;  ///< Each pair holds the left file, then the right.
    std::vector<std::string> unpaired;
};

/// Pairs files by the numbers in their names, so that a missing picture loses only its own pair. If the sides share too
/// few numbers, files are paired in order, and unequal counts throw an Error.
FilePairs pair_files(const std::vector<std::string>& left, const std::vector<std::string>& right);

}  // namespace midview
