#include "core/trace/trace_file.hpp"

#include <strings.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"

namespace midview {
namespace {

constexpr std::uintmax_t kMaxFileBytes = 1 << 30;
constexpr std::size_t kMaxLabels = 1024;

bool is_csv(const std::string& path) {
    const std::string ending = std::filesystem::path(path).extension();
    if (strcasecmp(ending.c_str(), ".csv") == 0) return true;
    if (strcasecmp(ending.c_str(), ".json") == 0) return false;
    throw UsageError("{}: the name of a trace must end in .json or .csv", path);
}

}  // namespace

void require_trace_version(double version) {
    if (version == kTraceFormatVersion) return;
    throw Error("its format is version {}, and this Midview reads version {}; use the Midview that recorded it",
                version, kTraceFormatVersion);
}

void require_few_labels(std::size_t count) {
    if (count > kMaxLabels) throw Error("it names more than {} stages and counters", kMaxLabels);
}

TraceRecorder::TraceRecorder(std::string path)
    : path_(std::move(path)), writer_(is_csv(path_) ? make_csv_writer(path_) : make_chrome_writer(path_)) {
    if (std::error_code unknown; std::filesystem::is_directory(path_, unknown)) {
        throw Error("cannot write {}: it is a folder", path_);
    }
    subscription_.emplace(static_cast<TraceSink&>(*this));
}

template <class Step>
void TraceRecorder::attempt(Step step) {
    if (failed_) return;
    try {
        step();
    } catch (const std::exception& failure) {
        failure_ = failure.what();
        failed_ = true;
    }
}

TraceRecorder::~TraceRecorder() {
    subscription_.reset();
    attempt([&] { writer_->flush(); });
}

void TraceRecorder::record(std::span<const TraceEvent> events) {
    attempt([&] {
        writer_->write(events);
        if (std::ranges::count(events, TraceEvent::Kind::frame, &TraceEvent::kind) > 0) writer_->publish();
    });
}

void TraceRecorder::finish() {
    subscription_.reset();
    if (failed_) throw Error("{}; the trace is cut short", failure_);
    writer_->flush();
    writer_->publish();
}

TraceSummary read_trace(const std::string& path) {
    const bool csv = is_csv(path);
    std::ifstream file(path, std::ios::binary);
    file.peek();  // A folder opens, and fails only when read.
    if (file.fail()) throw Error("cannot read {}: {}", path, std::strerror(errno));
    try {
        std::error_code no_size;
        if (std::filesystem::file_size(path, no_size) > kMaxFileBytes && !no_size)
            throw Error("it is larger than 1 GiB");
        return csv ? read_csv_trace(file) : read_chrome_trace(file);
    } catch (const Error& failure) {
        throw Error("cannot read the trace {}: {}", path, failure.what());
    }
}

}  // namespace midview
