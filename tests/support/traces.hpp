// Questions to a trace that has been read.
#pragma once

#include "core/trace/summary.hpp"

namespace midview {

/// In how many frames there is a value of that label.
inline std::size_t count_of(const TraceSummary& trace, std::string_view label) {
    const TraceSummary::Series* series = trace.find(label);
    return series ? series->samples.size() : 0;
}

}  // namespace midview
