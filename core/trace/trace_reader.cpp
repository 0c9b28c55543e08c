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
constexpr double kLargestSample = std::numeric_limits<float>::max();

void require_trace_version(double version) {
    if (version == kVersion) return;
    throw Error("its format is version {}, and this Midview reads version {}; use the Midview that recorded it",
                version, kVersion);
}

void require_few_labels(std::size_t count) {
    if (count > kMaxLabels) throw Error("it names more than {} stages and counters", kMaxLabels);
}

/// This is thirty years in microseconds, small enough that no sum of times overflows.
constexpr double kMaxNumber = 1e15;

std::int64_t bounded(double number, double factor = 1) {
    if (std::abs(number) > kMaxNumber) throw Error("{} is too large for a time or a frame's number", number);
    return std::llround(number * factor);
}

/// Converts the objects of the JSON event array back into events, and summarises them.
class ChromeReader {
public:
    void add(const Json& object) {
        const std::string phase = object.value("ph", "");
        if (phase == "I" || phase == "i") {
            return table_.add(
                {.kind = Kind::mark, .frame = bounded(object.at("args").at("frame")), .text = object.at("name")});
        }
        if (phase != "X" && phase != "C") return;
        const Json& args = object.at("args");
        const auto& [track, name] = intern(phase == "X" ? object.at("cat") : "", object.at("name"));
        TraceEvent event{.name = name, .track = {track}, .start = nanoseconds(object.at("ts"))};
        if (phase == "C") {
            if (!args.at("value").is_number()) return;  // JSON has no infinity.
            event.kind = Kind::counter;
            event.frame = bounded(object.at("frame"));
            event.value = std::clamp<double>(args.at("value"), -kLargestSample, kLargestSample);
        } else {
            event.kind = track == kFrameCategory ? Kind::frame : Kind::stage;
            event.end = event.start + nanoseconds(object.at("dur"));
            event.frame = bounded(args.at("frame"));
            event.track.id = int(bounded(object.value("tid", 0.0)));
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

/// Returns the entries of a cell of marks or of nesting, without the apostrophe that guards against a formula.
std::vector<std::string> entries_of(std::string_view cell) {
    if (cell.size() > 1 && cell[0] == '\'' && std::string_view("=+-@ ").find(cell[1]) != cell.npos)
        cell.remove_prefix(1);
    std::vector<std::string> entries;
    for (std::size_t at = 0; at < cell.size(); at += entries.back().size() + kListSeparator.size())
        entries.emplace_back(cell.substr(at, cell.find(kListSeparator, at) - at));
    return entries;
}

/// Removes the separators of thousands, where that is unambiguous: spaces, or the first of a comma and a point.
std::string without_thousands(std::string cell) {
    for (const std::string_view space : {" ", "\u00A0", "\u202F"}) {
        for (std::size_t at = 0; (at = cell.find(space, at)) != cell.npos;) cell.erase(at, space.size());
    }
    const std::size_t comma = cell.find(','), point = cell.find('.');
    if (comma != cell.npos && point != cell.npos) std::erase(cell, comma < point ? ',' : '.');
    return cell;
}

/// Summarises a CSV trace. One that a spreadsheet has saved may have decimal commas, extra rows and columns, and its
/// rows in another order.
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
        restore_order();
        TraceSummary summary;
        for (; !rows_.empty(); rows_.pop_front()) {
            summary.begin_frame(std::move(rows_.front().frame));
            for (const auto& [column, value] : rows_.front().samples) summary.add_sample(columns_[column], value);
        }
        nest(summary);
        return summary;
    }

private:
    struct Row {
        TraceSummary::Frame frame;
        std::vector<std::pair<std::uint32_t, float>> samples;  ///< Each with the index of its column.
    };

    std::optional<double> number_in(const std::string& cell) const {
        try {
            return parser_.number(without_thousands(cell), {-kLargestSample, kLargestSample});
        } catch (const UsageError&) {
            return std::nullopt;
        }
    }

    /// Returns the row's frame, or nothing for a total, a note or a repeated header.
    std::optional<double> frame_number(const Cells& cells) const {
        const std::size_t index = std::ranges::find(columns_, kFrameColumn) - columns_.begin();
        if (index == columns_.size()) return double(rows_.size() + 1);
        return index < cells.size() && !cells[index].empty() ? number_in(cells[index]) : std::nullopt;
    }

    void add_row(const Cells& cells) {
        const std::optional<double> number = frame_number(cells);
        if (!number) return;
        Row row;
        row.frame.number = bounded(*number);
        for (std::size_t index = 0; index < cells.size(); ++index) {
            if (cells[index].empty()) continue;
            if (index >= columns_.size()) throw Error("it has more cells than the header");
            add_cell(row, index, cells[index]);
        }
        if (!row.samples.empty()) rows_.push_back(std::move(row));
    }

    void add_cell(Row& row, std::size_t index, const std::string& cell) {
        const std::string& column = columns_[index];
        if (column == kMarksColumn) row.frame.marks = entries_of(cell);
        if (column == kNestingColumn) std::ranges::move(entries_of(cell), std::back_inserter(nesting_));
        if (column.empty() || column == kFrameColumn || column == kMarksColumn || column == kNestingColumn) return;
        const std::optional<double> value = number_in(cell);
        if (!value && (column.ends_with(kStageUnit) || column == kVersionColumn))
            throw Error("\"{:.40}\" under \"{:.60}\" is not a number", cell, column);
        if (!value) return;
        if (column == kVersionColumn) return require_trace_version(*value);
        if (column == kStartColumn) {
            row.frame.start_ms = value;
        } else {
            row.samples.emplace_back(index, *value);
        }
    }

    /// Sorts the rows by frame, unless a number repeats, as it does where several runs have been joined.
    void restore_order() {
        const auto number_of = [](const Row& row) { return row.frame.number; };
        std::vector<std::int64_t> numbers;
        std::ranges::transform(rows_, std::back_inserter(numbers), number_of);
        if (std::ranges::is_sorted(numbers)) return;
        std::ranges::sort(numbers);
        if (std::ranges::adjacent_find(numbers) == numbers.end()) std::ranges::sort(rows_, {}, number_of);
    }

    void nest(TraceSummary& summary) const {
        for (const std::string_view entry : nesting_) {
            const std::size_t at = entry.find(kEncloses);
            if (at != entry.npos) summary.nest(entry.substr(at + kEncloses.size()), entry.substr(0, at));
        }
        if (!nesting_.empty()) return;
        // Release 1.0 wrote no nesting, so this is how its stages lay within each other.
        constexpr std::pair<const char*, const char*> kInnerAndOuter[] = {{"features", "rig"},
                                                                          {"survey", "rig"},
                                                                          {"local match", "match"},
                                                                          {"belief propagation", "match"},
                                                                          {"local match in OpenGL", "match"}};
        for (const std::string_view track : {kCpuTrack, kCudaTrack}) {
            for (const auto& [inner, outer] : kInnerAndOuter)
                summary.nest(stage_label(track, inner), stage_label(track, outer));
        }
    }

    CsvParser parser_;
    Cells columns_;
    std::deque<Row> rows_;
    std::vector<std::string> nesting_;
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
        if (file.eof()) throw Error("it is cut short; copy it again");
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
