// What decoders do not tell of a JPEG or PNG file: its size before any allocation, whether it is whole, and its stereo
// segments. The parsers take any bytes.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "media/packing.hpp"

namespace midview {

struct StillStructure {
    Size size;  ///< From the frame header, never from Exif.
    bool whole = false;
    std::optional<Packing> packing;  ///< From a JPS descriptor.

    /// An entry of a multi-picture (MPO) index.
    struct Part {
        enum class Kind { stereo_view, unspecified, other };
        Kind kind;
        std::string_view bytes;  ///< From its start to the end of the file.
    };
    std::vector<Part> parts;
};

/// Empty if the bytes are neither JPEG nor PNG.
std::optional<StillStructure> parse_still_structure(std::string_view bytes);

}  // namespace midview
