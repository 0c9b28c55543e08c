// Reads the two trace formats into a TraceSummary. The files are untrusted, so every size and number is bounded.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/parameters.hpp"
#include "core/trace/trace_file.hpp"

namespace midview {
namespace {

using namespace trace_format;
using Json = nlohmann::json;
using Kind = TraceEvent::Kind;
using Cells = CsvParser::Cells;

constexpr std::uintmax_t kMaxFileBytes = 1 << 30;
constexpr std::size_t kMaxLabels = 1024;

void require_trace_version(double version) {
    if (version == kVersion) return;
    throw Error("its format is version {}, and this Midview reads version {}; use the Midview that recorded it",
                version, kVersion);
}

void require_few_labels(std::size_t count) {
    if (count > kMaxLabels) throw Error("it names more than {} stages and counters", kMaxLabels);
}

/// Converts the objects of the JSON event array back into events, and summarises them.
class ChromeReader {
public:
    void add(const Json& object) {
        const std::string phase = object.value("ph", "");
        if (phase != "X" && phase != "C") return;
        const Json& args = object.at("args");
        const auto& [track, name] = intern(phase == "X" ? object.at("cat") : "", object.at("name"));
        TraceEvent event{.name = name, .track = {track}, .start = nanoseconds(object.at("ts"))};
        if (phase == "C") {
            if (!args.at("value").is_number()) return;  // JSON has no infinity.
            event.kind = Kind::counter;
            event.frame = bounded(object.at("frame"));
            event.value = args.at("value");
        } else {
            event.kind = track == kFrameCategory ? Kind::frame : Kind::stage;
            event.end = event.start + nanoseconds(object.at("dur"));
            event.frame = bounded(args.at("frame"));
            event.depth = int(std::clamp<double>(args.value("depth", 0.0), 0, kMaxDepth));
        }
        table_.add(event);
    }

    TraceSummary finish() {
        table_.evict_all();
        return std::move(summary_);
    }

private:
    static constexpr int kMaxDepth = 16;

    /// This is thirty years in microseconds, small enough that no sum of times overflows.
    static constexpr double kMaxNumber = 1e15;

    static std::int64_t bounded(double number, double factor = 1) {
        if (std::abs(number) > kMaxNumber) throw Error("{} is too large for a time or a frame's number", number);
        return std::llround(number * factor);
    }
    static TraceTime nanoseconds(double microseconds) { return bounded(microseconds, 1000); }

    /// Stores a track's name and an event's name, because TraceEvent holds only views of them.
    const std::pair<std::string, std::string>& intern(const Json& track, const Json& name) {
        require_few_labels(names_.size());
        return *names_.emplace(track.get<std::string>(), name.get<std::string>()).first;
    }

    std::set<std::pair<std::string, std::string>> names_;
    TraceSummary summary_;
    FrameTable table_{FrameTable::kMaxGpuLag, [this](const FrameRecord& frame) { summary_.add(frame); }};
};

/// Summarises a CSV trace. One that a spreadsheet has saved may have decimal commas, and extra rows and columns.
class CsvReader {
public:
    explicit CsvReader(std::istream& file) : parser_(file) {}

    TraceSummary read() {
        try {
            columns_ = parser_.find_header(kVersionColumn);
            require_few_labels(columns_.size());
            for (Cells row = parser_.next(); !row.empty(); row = parser_.next()) add_row(row);
        } catch (const Error& failure) {
            throw Error("line {}: {}", parser_.line_number(), failure.what());
        }
        if (columns_.empty()) throw Error("it was not recorded by Midview: no column is named \"{}\"", kVersionColumn);
        return std::move(summary_);
    }

private:
    std::optional<double> number_in(const std::string& cell) const {
        constexpr double kLargest = std::numeric_limits<float>::max();
        try {
            return parser_.number(cell, {-kLargest, kLargest});
        } catch (const UsageError&) {
            return std::nullopt;
        }
    }

    /// Returns whether the row is a frame, and not a total, a note or a repeated header.
    bool is_frame_row(const Cells& row) const {
        const std::size_t index = std::ranges::find(columns_, kFrameColumn) - columns_.begin();
        return index == columns_.size() || (index < row.size() && !row[index].empty() && number_in(row[index]));
    }

    void add_row(const Cells& row) {
        if (!is_frame_row(row)) return;
        for (std::size_t index = 0; index < row.size(); ++index) {
            if (row[index].empty()) continue;
            if (index >= columns_.size()) throw Error("it has more cells than the header");
            add_cell(columns_[index], row[index]);
        }
    }

    void add_cell(const std::string& column, const std::string& cell) {
        if (column.empty() || column == kFrameColumn || column == kStartColumn || column == kMarksColumn) return;
        const std::optional<double> value = number_in(cell);
        if (!value && (column.ends_with(" ms") || column == kVersionColumn))
            throw Error("\"{:.40}\" under \"{:.60}\" is not a number", cell, column);
        if (!value) return;
        if (column == kVersionColumn) return require_trace_version(*value);
        summary_.add(column, 0, *value);
    }

    CsvParser parser_;
    Cells columns_;
    TraceSummary summary_;
};

}  // namespace

TraceSummary read_chrome_trace(std::istream& file) {
    ChromeReader reader;
    constexpr int kMaxHeldTokens = 4096;
    std::string top_key;
    int held_tokens = 0;
    // Each event is dropped as soon as it is parsed, so a long trace takes little memory.
    const auto on_parsed = [&](int depth, Json::parse_event_t what, Json& parsed) {
        using Step = Json::parse_event_t;
        if (++held_tokens > kMaxHeldTokens) throw Error("it was not recorded by Midview: an entry is too large");
        if (depth == 1 && what == Step::key) top_key = parsed;
        if (depth == 1 && what == Step::value && top_key == kVersionKey) require_trace_version(parsed);
        if (depth != 2 || what != Step::object_end) return true;
        if (top_key == "traceEvents") reader.add(parsed);
        held_tokens = 0;
        return false;
    };
    try {
        if (!Json::parse(file, on_parsed).contains(kVersionKey)) throw Error("it was not recorded by Midview");
    } catch (const Json::exception& failure) {
        throw Error("it is damaged, or was not recorded by Midview ({})", failure.what());
    }
    return reader.finish();
}

TraceSummary read_csv_trace(std::istream& file) {
    return CsvReader(file).read();
}

TraceSummary read_trace(const std::string& path) {
    const bool csv = is_csv_trace(path);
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
