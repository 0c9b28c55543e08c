// The fuzz targets, one for each of the project's own parsers. The fuzzer and the corpus test share them.
#pragma once

#include <span>
#include <string_view>

namespace midview {

struct FuzzTarget {
    std::string_view name;  ///< It is also the name of the target's folder in corpus/.
    void (*parse)(std::string_view bytes);

    /// Returns false if the parser refuses the bytes with an Error. Any other exception is a finding and propagates.
    bool accepts(std::string_view bytes) const;
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace midview
