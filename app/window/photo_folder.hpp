// The photographs that lie beside an input, in the order in which Page Up and Page Down step through them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "media/file_names.hpp"

namespace midview {

/// Lists a folder as `midview render FOLDER` does, with the two files of a pair as one photograph.
class PhotoFolder {
public:
    /// Lists the folder of the input's first file. Throws an Error if that holds no photographs.
    explicit PhotoFolder(const std::vector<std::string>& input);

    const std::string& path() const { return path_; }
    const std::vector<NamedPhotograph>& photographs() const { return photographs_; }
    /// Returns the index of the photograph after the input (`direction` 1) or before it (-1), or nothing at that end.
    /// The input need not be one of the photographs.
    std::optional<std::size_t> neighbour(int direction) const;

private:
    std::string path_;
    std::vector<std::string> own_names_;  ///< The input's files, without their folder.
    std::vector<NamedPhotograph> photographs_;
};

}  // namespace midview
