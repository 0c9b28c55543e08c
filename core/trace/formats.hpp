// The two kinds of trace file; docs/timing.md describes them. Failures throw an Error.
#pragma once

#include <iosfwd>
#include <memory>
#include <span>

#include "core/trace/frame_table.hpp"

namespace midview {

class TraceWriter {
public:
    virtual ~TraceWriter() = default;
    virtual void write(std::span<const TraceEvent> events) = 0;
    /// Writes whatever was held back for late events.
    virtual void flush() {}
    /// Until this is called, the file's name is left alone.
    virtual void publish() = 0;
};

/// Chrome's trace-event JSON: every event.
std::unique_ptr<TraceWriter> make_chrome_writer(const std::string& path);
TraceSummary read_chrome_trace(std::istream& file);

/// One row a frame.
std::unique_ptr<TraceWriter> make_csv_writer(const std::string& path);
TraceSummary read_csv_trace(std::istream& file);

/// Throws if a file of that format version cannot be read.
void require_trace_version(double version);
/// Throws if a file names more stages and counters than any that Midview writes.
void require_few_labels(std::size_t count);

}  // namespace midview
