// Names the settings that make a stage faster. They depend on the settings in force, which a trace holds as marks.
#pragma once

#include <string>
#include <vector>

#include "core/trace/summary.hpp"
#include "pipeline/settings.hpp"

namespace midview {

/// Marks the preset, and each setting that differs from it. Call it when a trace starts.
void trace_settings(Settings settings);

/// Returns the settings in force at a frame, with `auto` replaced by its choice. What the marks leave open is as in
/// `balanced`.
Settings settings_at(const TraceSummary& trace, std::size_t frame);

/// Returns what would shorten a stage, the smallest loss of quality first. Each entry completes "try". `stage` is named
/// as in a Blame.
std::vector<std::string> remedies_for(std::string_view stage, const Settings& settings);

}  // namespace midview
