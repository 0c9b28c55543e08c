#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "core/parameters.hpp"
#include "core/trace/formats.hpp"
#include "core/trace/growing_file.hpp"

namespace midview {
namespace {

constexpr std::string_view kNumberColumn = "frame";
constexpr std::string_view kVersionColumn = "trace version";
constexpr std::string_view kStartColumn = "start ms";
constexpr std::string_view kMarksColumn = "marks";

/// On one line, and never taken for a formula by a spreadsheet.
std::string text_cell(std::string_view text) {
    if (text.empty()) return "";
    std::string cell = std::string_view("=+-@\t").find(text.front()) == std::string_view::npos ? "\"" : "\"'";
    for (const char letter : text) {
        if (letter == '"') cell += '"';
        cell += letter == '\n' || letter == '\r' ? ' ' : letter;
    }
    return cell + '"';
}

class CsvWriter final : public TraceWriter {
public:
    explicit CsvWriter(std::string path) : path_(std::move(path)), file_(start_file()) {}

    void write(std::span<const TraceEvent> events) override {
        for (const TraceEvent& event : events) table_.add(event);
    }
    void flush() override { table_.retire_all(); }
    void publish() override { file_->publish(); }

private:
    std::unique_ptr<GrowingFile> start_file() const {
        auto file = std::make_unique<GrowingFile>(path_, "");
        std::string header =
            fmt::format("{},{},{},{},{}", kNumberColumn, kVersionColumn, kStartColumn, kMarksColumn, kFrameTimeLabel);
        for (const std::string& label : labels_) header += ',' + label;
        file->append(header + '\n');
        return file;
    }

    /// A stage that first runs in mid-trace, after a change of preset say, needs a column in the rows before it too.
    void rewrite_with_empty_cells(std::size_t count) {
        constexpr std::size_t kBlockBytes = 1 << 16;
        std::unique_ptr<GrowingFile> wider = start_file();
        std::ifstream rows(file_->current_path());
        std::string row;
        if (!std::getline(rows, row)) throw Error("cannot read {} back to add a column", path_);
        std::string block;
        while (std::getline(rows, row)) {
            block += row + std::string(count, ',') + '\n';
            if (block.size() > kBlockBytes) wider->append(std::exchange(block, {}));
        }
        wider->append(block);
        if (file_->published()) wider->publish();
        file_ = std::move(wider);
    }

    void write_row(const FrameRecord& frame) {
        const std::size_t old_count = labels_.size();
        std::vector<std::string> cells(old_count);
        for (const Measure& measure : frame.measures) {
            const std::size_t column = std::ranges::find(labels_, measure.label()) - labels_.begin();
            if (column == labels_.size()) {
                labels_.push_back(measure.label());
                cells.emplace_back();
            }
            cells[column] = fmt::format(fmt::runtime(measure.track.empty() ? "{:.10g}" : "{:.4f}"), measure.value);
        }
        if (labels_.size() > old_count) rewrite_with_empty_cells(labels_.size() - old_count);
        file_->append(fmt::format("{},{},{:.4f},{},{:.4f}{}{}\n", frame.number, kTraceFormatVersion,
                                  to_milliseconds(frame.start - origin_),
                                  text_cell(fmt::to_string(fmt::join(frame.marks, "; "))), frame.milliseconds(),
                                  cells.empty() ? "" : ",", fmt::join(cells, ",")));
    }

    std::string path_;
    std::vector<std::string> labels_;
    std::unique_ptr<GrowingFile> file_;
    TraceTime origin_ = trace_now();
    FrameTable table_{FrameTable::kSettledAfter, [this](const FrameRecord& frame) { write_row(frame); }};
};

/// Without quotation marks and the spaces around them. Marks are the only text, and are not read back.
std::vector<std::string> cells_of(std::string_view line, char separator) {
    std::vector<std::string> cells(1);
    bool quoted = false;
    for (const char letter : line) {
        if (letter == '"') {
            quoted = !quoted;
        } else if (letter == separator && !quoted) {
            cells.emplace_back();
        } else if (letter != '\r' && !(letter == ' ' && cells.back().empty())) {
            cells.back() += letter;
        }
    }
    for (std::string& cell : cells) cell.erase(cell.find_last_not_of(' ') + 1);
    return cells;
}

/// A trace that has been through a spreadsheet may have another separator and, with it, decimal commas.
class CsvReader {
public:
    void add_line(std::string_view line) {
        if (columns_.empty()) return look_for_header(line);
        std::vector<std::string> cells = cells_of(line, separator_);
        if (cells.size() > columns_.size()) throw Error("it has more cells than the header");
        for (std::size_t index = 0; index < cells.size(); ++index) add_cell(columns_[index], cells[index]);
    }

    TraceSummary finish() {
        if (columns_.empty()) throw Error("it was not recorded by Midview: no column is named \"{}\"", kVersionColumn);
        return std::move(summary_);
    }

private:
    void look_for_header(std::string_view line) {
        if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
        for (const char separator : {',', ';', '\t'}) {
            std::vector<std::string> cells = cells_of(line, separator);
            if (std::ranges::count(cells, kVersionColumn) == 0) continue;
            separator_ = separator;
            columns_ = std::move(cells);
        }
    }

    void add_cell(const std::string& column, std::string& cell) {
        if (cell.empty() || column.empty()) return;
        if (column == kNumberColumn || column == kStartColumn || column == kMarksColumn) return;
        if (separator_ != ',') std::ranges::replace(cell, ',', '.');
        constexpr double kLargest = std::numeric_limits<float>::max();
        double value = 0;
        try {
            value = parse_real(cell, {-kLargest, kLargest});
        } catch (const UsageError&) {
            if (!column.ends_with(" ms") && column != kVersionColumn) return;  // A column of the user's own notes.
            throw Error("\"{:.40}\" under \"{}\" is not a number", cell, column);
        }
        if (column == kVersionColumn) return require_trace_version(value);
        summary_.add(column, 0, value);
    }

    char separator_ = ',';
    std::vector<std::string> columns_;
    TraceSummary summary_;
};

}  // namespace

std::unique_ptr<TraceWriter> make_csv_writer(const std::string& path) {
    return std::make_unique<CsvWriter>(path);
}

TraceSummary read_csv_trace(std::istream& file) {
    constexpr int kMaxLineBytes = 1 << 20;
    CsvReader reader;
    std::string line(kMaxLineBytes, '\0');
    int number = 1;
    try {
        for (; file.getline(line.data(), kMaxLineBytes); ++number) reader.add_line(line.c_str());
        if (!file.eof()) throw Error("it is longer than 1 MiB");
    } catch (const Error& failure) {
        throw Error("line {}: {}", number, failure.what());
    }
    return reader.finish();
}

}  // namespace midview
