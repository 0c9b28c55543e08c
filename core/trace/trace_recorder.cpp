// Writes the two trace formats, for TraceRecorder.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/trace/trace_file.hpp"

namespace midview {

/// Writes events in one file format. Every method throws an Error on failure.
class TraceWriter {
public:
    virtual ~TraceWriter() = default;
    virtual void write(std::span<const TraceEvent> events) = 0;
    /// Writes the frames that were held back to wait for late GPU events.
    virtual void flush() {}
    /// Renames the file from its temporary name to its final one.
    virtual void publish() = 0;
};

namespace {

using namespace trace_format;
using Json = nlohmann::json;
using Kind = TraceEvent::Kind;

/// An append-only file that is well formed after every append, so that it can be read while it grows and survives a
/// crash. The file starts under a temporary name, and the destructor removes it unless it has been published.
class AppendFile {
public:
    /// `trailer` is written again after each append, so that it always ends the file.
    AppendFile(std::string path, std::string trailer) : path_(std::move(path)), trailer_(std::move(trailer)) {
        static std::atomic<int> serial = 0;
        current_path_ = fmt::format("{}.{}-{}.part", path_, getpid(), ++serial);
        descriptor_ = open(current_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor_ < 0) fail(errno);
    }
    AppendFile(const AppendFile&) = delete;
    AppendFile& operator=(const AppendFile&) = delete;
    ~AppendFile() {
        close(descriptor_);
        if (!published()) unlink(current_path_.c_str());
    }

    /// If `text` does not fit on the disk, restores the previous contents and throws.
    void append(std::string_view text) {
        if (text.empty() || write_at_end(text)) return;
        const int cause = errno;
        if (ftruncate(descriptor_, off_t(length_ + trailer_.size())) == 0) write_at_end("");
        fail(cause);
    }

    /// Gives the file its final name, replacing any file of that name.
    void publish() {
        if (published()) return;
        if (std::rename(current_path_.c_str(), path_.c_str()) != 0) fail(errno);
        current_path_ = path_;
    }

    bool published() const { return current_path_ == path_; }
    const std::string& current_path() const { return current_path_; }

private:
    [[noreturn]] void fail(int cause) const { throw Error("cannot write {}: {}", path_, std::strerror(cause)); }

    bool write_at_end(std::string_view text) {
        const std::string bytes = std::string(text) + trailer_;
        for (std::size_t done = 0; done < bytes.size();) {
            const ssize_t written =
                pwrite(descriptor_, bytes.data() + done, bytes.size() - done, off_t(length_ + done));
            if (written < 0) return false;
            done += written;
        }
        length_ += text.size();
        return true;
    }

    std::string path_;
    std::string current_path_;
    std::string trailer_;
    int descriptor_ = -1;
    std::size_t length_ = 0;  ///< The bytes before the trailer.
};

std::string json_string(std::string_view text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Writes every event, as Chrome's trace-event JSON.
class ChromeWriter final : public TraceWriter {
public:
    explicit ChromeWriter(const std::string& path) : file_(path, "\n]}\n") {
        file_.append(fmt::format(R"({{"{}":{},"displayTimeUnit":"ms","traceEvents":[)"
                                 "\n"
                                 R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":"Midview"}}}})",
                                 kVersionKey, kVersion));
    }

    void write(std::span<const TraceEvent> events) override {
        text_.clear();
        for (const TraceEvent& event : events) add(event);
        file_.append(text_);
    }

    void publish() override { file_.publish(); }

private:
    template <class... Args>
    void add_object(fmt::format_string<Args...> members, Args&&... args) {
        text_ += ",\n{\"pid\":1,";
        fmt::format_to(std::back_inserter(text_), members, std::forward<Args>(args)...);
        text_ += '}';
    }

    void add(const TraceEvent& event) {
        // Stages that began before the recording are clipped to its start.
        const auto microseconds = [&](TraceTime time) { return double(std::max<TraceTime>(time - origin_, 0)) / 1000; };
        const double start = microseconds(event.start);
        if (event.kind == Kind::counter) {
            add_object(R"("ph":"C","name":{},"ts":{:.3f},"args":{{"value":{}}},"frame":{})", json_string(event.name),
                       start, Json(event.value).dump(), event.frame);
        } else if (event.kind == Kind::mark) {
            add_object(R"("ph":"I","s":"p","name":{},"ts":{:.3f},"args":{{"frame":{}}})", json_string(event.text),
                       start, event.frame);
        } else {
            if (named_tracks_.insert(event.track.id).second) {
                add_object(R"("ph":"M","tid":{},"name":"thread_name","args":{{"name":{}}})", event.track.id,
                           json_string(event.track.name));
            }
            add_object(R"("ph":"X","tid":{},"cat":{},"name":{},"ts":{:.3f},"dur":{:.3f},)"
                       R"("args":{{"frame":{},"depth":{}}})",
                       event.track.id, json_string(event.kind == Kind::frame ? kFrameCategory : event.track.name),
                       json_string(event.name), start, microseconds(event.end) - start, event.frame, event.depth);
        }
    }

    AppendFile file_;
    TraceTime origin_ = trace_now();
    std::set<int> named_tracks_;
    std::string text_;
};

/// Writes one row for each frame, and one column for each stage or counter.
class CsvWriter final : public TraceWriter {
public:
    explicit CsvWriter(std::string path) : path_(std::move(path)), file_(start_file()) {}

    void write(std::span<const TraceEvent> events) override {
        for (const TraceEvent& event : events) table_.add(event);
    }
    void flush() override { table_.evict_all(); }
    void publish() override { file_->publish(); }

private:
    std::unique_ptr<AppendFile> start_file() const {
        auto file = std::make_unique<AppendFile>(path_, "");
        std::string header = fmt::format("{},{},{},{},{},{}", kFrameColumn, kVersionColumn, kStartColumn, kMarksColumn,
                                         kFrameTimeLabel, kNestingColumn);
        for (const std::string& label : labels_) header += ',' + label;
        file->append(header + '\n');
        return file;
    }

    /// Rewrites the file with `count` more columns. A stage that first runs in mid-trace, for example after a change of
    /// preset, needs an empty cell in every earlier row.
    void rewrite_with_empty_cells(std::size_t count) {
        constexpr std::size_t kBlockBytes = 1 << 16;
        std::unique_ptr<AppendFile> wider = start_file();
        std::ifstream rows(file_->current_path());
        std::string row;
        if (!std::getline(rows, row)) throw Error("cannot read {} back to add a column", path_);
        std::string block;
        while (std::getline(rows, row)) {
            block += row + std::string(count, ',') + '\n';
            if (block.size() <= kBlockBytes) continue;
            wider->append(block);
            block.clear();
        }
        wider->append(block);
        if (file_->published()) wider->publish();
        file_ = std::move(wider);
    }

    void write_row(const FrameRecord& frame) {
        const std::size_t old_count = labels_.size();
        std::vector<std::string> cells(old_count);
        std::vector<Measure> measures = frame.measures;
        std::ranges::copy(frame.overlaps(), std::back_inserter(measures));
        for (const Measure& measure : measures) {
            const std::size_t column = std::ranges::find(labels_, measure.label()) - labels_.begin();
            if (column == labels_.size()) {
                labels_.push_back(measure.label());
                cells.emplace_back();
            }
            cells[column] = fmt::format(fmt::runtime(measure.track.empty() ? "{:.10g}" : "{:.4f}"), measure.value);
        }
        if (labels_.size() > old_count) rewrite_with_empty_cells(labels_.size() - old_count);
        file_->append(fmt::format("{},{},{:.4f},{},{:.4f},{}{}{}\n", frame.number, kVersion,
                                  to_milliseconds(frame.start - origin_), list_cell(frame.marks), frame.milliseconds(),
                                  list_cell(new_nesting(frame)), cells.empty() ? "" : ",", fmt::join(cells, ",")));
    }

    /// Returns an entry for each stage that this frame is the first to show within another.
    std::vector<std::string> new_nesting(const FrameRecord& frame) {
        std::vector<std::string> entries;
        for (const Measure& measure : frame.measures) {
            if (measure.parent.empty() || !nested_.insert(measure.label()).second) continue;
            entries.push_back(stage_label(measure.track, measure.parent).append(kEncloses) + measure.label());
        }
        return entries;
    }

    static std::string list_cell(const std::vector<std::string>& entries) {
        return csv_text_cell(fmt::to_string(fmt::join(entries, kListSeparator)));
    }

    std::string path_;
    std::vector<std::string> labels_;
    std::set<std::string> nested_;
    std::unique_ptr<AppendFile> file_;
    TraceTime origin_ = trace_now();
    FrameTable table_{FrameTable::kMaxGpuLag, [this](const FrameRecord& frame) { write_row(frame); }};
};

}  // namespace

bool is_csv_trace(const std::string& path) {
    const std::string extension = lower_case(std::filesystem::path(path).extension());
    if (extension == ".csv") return true;
    if (extension == ".json") return false;
    throw UsageError("{}: the name of a trace must end in .json or .csv", path);
}

TraceRecorder::TraceRecorder(std::string path) : path_(std::move(path)) {
    if (is_csv_trace(path_)) {
        writer_ = std::make_unique<CsvWriter>(path_);
    } else {
        writer_ = std::make_unique<ChromeWriter>(path_);
    }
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

}  // namespace midview
