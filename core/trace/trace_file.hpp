// Records a trace to a file, and reads one back. The file's extension, .json or .csv, chooses the format.
#pragma once

#include <atomic>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>

#include "core/trace/summary.hpp"

namespace midview {

/// The names that the recorder and the reader share. docs/timing.md describes both formats.
namespace trace_format {

/// The version is raised when a reader of the old format would misread the new one.
inline constexpr int kVersion = 1;

inline constexpr const char* kVersionKey = "midviewTraceVersion";
inline constexpr std::string_view kFrameCategory = "frame";

inline constexpr std::string_view kFrameColumn = "frame";
inline constexpr std::string_view kVersionColumn = "trace version";
inline constexpr std::string_view kStartColumn = "start ms";
inline constexpr std::string_view kMarksColumn = "marks";
inline constexpr std::string_view kNestingColumn = "nesting";
/// Separates the entries of a cell of marks or of nesting.
inline constexpr std::string_view kListSeparator = "; ";
/// Stands between the labels of an outer and an inner stage, in an entry of nesting.
inline constexpr std::string_view kEncloses = " > ";

}  // namespace trace_format

/// Returns true for a name that ends in .csv and false for .json, in any case. Throws a UsageError for any other.
bool is_csv_trace(const std::string& path);

class TraceWriter;

/// Streams all trace events to a file, which is valid at every moment. The file gets its name when the first frame
/// arrives, so a run that fails earlier leaves an older file of that name intact.
class TraceRecorder final : private TraceSink {
public:
    /// Starts recording. Throws if the extension is unknown or the file cannot be created.
    explicit TraceRecorder(std::string path);
    ~TraceRecorder() override;

    const std::string& path() const { return path_; }
    /// Returns whether a write has failed, for example on a full disk. The file keeps what was written before.
    bool failed() const { return failed_; }
    /// Ends the recording. Throws an Error if any write failed.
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

/// Reads a trace file of either format. Throws an Error that names the file.
TraceSummary read_trace(const std::string& path);
/// These read one format from a stream, and throw an Error that gives only the cause.
TraceSummary read_chrome_trace(std::istream& file);
TraceSummary read_csv_trace(std::istream& file);

}  // namespace midview
