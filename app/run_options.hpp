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

    Settings settings;

    /// --config comes first, so that flags adjust what the file says.
    void declare(Parameters& parameters);

    /// Starts what --trace asks for, if anything. Call it before opening the inputs.
    void start_trace(const std::vector<std::string>& inputs);
    /// Call it once the pipeline is gone, or the last frames' GPU times may be missing. Throws if writing failed.
    /// Without this call, a trace that holds a frame is still closed properly.
    void finish_trace();
    /// Hands over the running trace, if any, to a caller that may end it sooner.
    std::unique_ptr<TraceRecorder> take_trace();

private:
    std::string config_path_;
    std::string trace_path_;
    std::unique_ptr<TraceRecorder> trace_;
};

/// Every file that the settings may name, which no output must replace.
std::vector<std::string> files_named_by(Settings settings);

}  // namespace midview
