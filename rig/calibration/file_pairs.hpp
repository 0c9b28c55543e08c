// Works out which pictures of a calibration session belong together.
#pragma once

#include <string>
#include <vector>

namespace midview {

/// The files that a shell pattern names, sorted; an existing file names itself. Throws an Error if there are none.
std::vector<std::string> expand_pattern(const std::string& pattern);

struct FilePairs {
    std::vector<std::vector<std::string>> pairs;  ///< Each the left file and the right.
    std::vector<std::string> unpaired;
};

/// By the number that tells each side's names apart, so that a missing picture spoils only its own pair. Names that
/// share no such numbers are paired in order, which needs equally many.
FilePairs pair_files(const std::vector<std::string>& left, const std::vector<std::string>& right);

}  // namespace midview
