// The fuzz targets: one for each parser that is written here. The fuzzer and the test of its corpus share them.
#pragma once

#include <span>
#include <string_view>

namespace midview {

struct FuzzTarget {
    std::string_view name;  ///< Also that of its folder in corpus/.
    void (*parse)(std::string_view bytes);

    /// False if the parser refuses the bytes with an Error. Any other exception is a finding, and is passed on.
    bool accepts(std::string_view bytes) const;
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace midview
