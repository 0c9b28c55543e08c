// The options of every command that runs the pipeline: its settings, --config and --trace.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/settings.hpp"

namespace midview {

class TraceRecorder;

class RunOptions {
public:
    RunOptions();
    ~RunOptions();

    Settings settings;  ///< They start at the preset `auto`, and with the display's `auto` values.

    /// Declares the options. --config comes first, so that flags adjust what the file says.
    void declare(Parameters& parameters);

    /// Starts the trace, if --trace was given. Call it before opening the inputs.
    void start_trace(const std::vector<std::string>& inputs);
    /// Ends the trace, and throws if writing it failed. Destroy the pipeline first, or the last frames' GPU times may
    /// be missing. Without this call, a trace that holds a frame is still closed properly.
    void finish_trace();
    /// Returns the running trace, or null, to a caller that may end it sooner.
    std::unique_ptr<TraceRecorder> take_trace();

private:
    std::string config_path_;
    std::string trace_path_;
    std::unique_ptr<TraceRecorder> trace_;
};

/// Returns every file that the settings may name and then the inputs, so that no output replaces one.
std::vector<std::string> files_named_by(Settings settings, const std::vector<std::string>& inputs = {});

}  // namespace midview
