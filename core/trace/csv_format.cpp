#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/parameters.hpp"
#include "core/text.hpp"
#include "core/trace/csv_records.hpp"
#include "core/trace/formats.hpp"
#include "core/trace/growing_file.hpp"

namespace midview {
namespace {

constexpr std::string_view kNumberColumn = "frame";
constexpr std::string_view kVersionColumn = "trace version";
constexpr std::string_view kStartColumn = "start ms";
constexpr std::string_view kMarksColumn = "marks";

/// On one line, and never taken for a formula by a spreadsheet.
std::string text_cell(std::string_view bytes) {
    const std::string text = printable(bytes);
    if (text.empty()) return "";
    std::string cell = std::string_view("=+-@ ").find(text.front()) == std::string_view::npos ? "\"" : "\"'";
    for (const char letter : text) {
        if (letter == '"') cell += '"';
        cell += letter;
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

/// A trace that has been through a spreadsheet may have decimal commas, and rows and columns of the user's own.
class CsvReader {
public:
    explicit CsvReader(std::istream& file) : records_(file) {}

    TraceSummary read() {
        try {
            columns_ = records_.find_header(kVersionColumn);
            require_few_labels(columns_.size());
            for (CsvRecords::Cells row = records_.next(); !row.empty(); row = records_.next()) add_row(row);
        } catch (const Error& failure) {
            throw Error("line {}: {}", records_.line_number(), failure.what());
        }
        if (columns_.empty()) throw Error("it was not recorded by Midview: no column is named \"{}\"", kVersionColumn);
        return std::move(summary_);
    }

private:
    std::optional<double> number_in(std::string cell) const {
        constexpr double kLargest = std::numeric_limits<float>::max();
        if (records_.separator() != ',') std::ranges::replace(cell, ',', '.');
        try {
            return parse_real(cell, {-kLargest, kLargest});
        } catch (const UsageError&) {
            return std::nullopt;
        }
    }

    /// As against a total, a note or the header again.
    bool is_a_frame(const CsvRecords::Cells& row) const {
        const std::size_t index = std::ranges::find(columns_, kNumberColumn) - columns_.begin();
        return index == columns_.size() || (index < row.size() && !row[index].empty() && number_in(row[index]));
    }

    void add_row(const CsvRecords::Cells& row) {
        if (!is_a_frame(row)) return;
        for (std::size_t index = 0; index < row.size(); ++index) {
            if (row[index].empty()) continue;
            if (index >= columns_.size()) throw Error("it has more cells than the header");
            add_cell(columns_[index], row[index]);
        }
    }

    void add_cell(const std::string& column, const std::string& cell) {
        if (column.empty() || column == kNumberColumn || column == kStartColumn || column == kMarksColumn) return;
        const std::optional<double> value = number_in(cell);
        if (!value && (column.ends_with(" ms") || column == kVersionColumn))
            throw Error("\"{:.40}\" under \"{:.60}\" is not a number", cell, column);
        if (!value) return;
        if (column == kVersionColumn) return require_trace_version(*value);
        summary_.add(column, 0, *value);
    }

    CsvRecords records_;
    CsvRecords::Cells columns_;
    TraceSummary summary_;
};

}  // namespace

std::unique_ptr<TraceWriter> make_csv_writer(const std::string& path) {
    return std::make_unique<CsvWriter>(path);
}

TraceSummary read_csv_trace(std::istream& file) {
    return CsvReader(file).read();
}

}  // namespace midview
