// The defaults that a kind of output brings with it, such as the sweep and the small size of a GIF.
#pragma once

#include <set>
#include <string>

#include "media/write/sink.hpp"
#include "pipeline/settings.hpp"

namespace midview {

/// Changes the settings that the user has left alone to those which suit the output. `typed` holds the names of the
/// flags that the user gave.
void apply_output_defaults(const std::string& output, const SourceInfo& source, const std::set<std::string>& typed,
                           Settings& settings, SinkSettings& sink);

}  // namespace midview
