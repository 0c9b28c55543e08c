// Records a trace to a file, and reads one back. The name's ending, .json or .csv, chooses the format.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "core/trace/collector.hpp"
#include "core/trace/formats.hpp"

namespace midview {

/// Streams all events to the file, which is valid at every moment. It takes its name with the first frame, so a run
/// that fails before then leaves an older file of that name alone.
class TraceRecorder final : private TraceSink {
public:
    /// Throws if the name has neither ending or the file cannot be made.
    explicit TraceRecorder(std::string path);
    ~TraceRecorder() override;

    const std::string& path() const { return path_; }
    /// Whether writing has failed, on a full disk say. The file keeps what it had.
    bool failed() const { return failed_; }
    /// Ends the recording. Throws what went wrong with it, if anything did.
    void finish();

private:
    void record(std::span<const TraceEvent> events) override;
    template <class Step>
    void attempt(Step step);

    std::string path_;
    std::unique_ptr<TraceWriter> writer_;
    std::string failure_;
    std::atomic<bool> failed_ = false;
    std::optional<TraceSubscription> subscription_;
};

/// Throws an Error that names the file.
TraceSummary read_trace(const std::string& path);

}  // namespace midview
