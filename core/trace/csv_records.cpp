#include "core/trace/csv_records.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace midview {
namespace {

constexpr std::size_t kMaxRowBytes = 1 << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Takes a row a line at a time, since a quoted cell may hold line ends.
class Row {
public:
    explicit Row(char separator) : separator_(separator) {}

    /// Returns whether the row is complete.
    bool add(std::string_view line) {
        for (const char letter : line) {
            std::string& cell = cells_.back();
            if (letter == '"' && (cell.empty() || began_with_quote_)) {
                began_with_quote_ = true;
                in_quotes_ = !in_quotes_;
            } else if (letter == separator_ && !in_quotes_) {
                began_with_quote_ = false;
                cells_.emplace_back();
            } else if (letter != ' ' || !cell.empty()) {
                cell += letter;
            }
        }
        return !in_quotes_;
    }

    CsvRecords::Cells take() {
        for (std::string& cell : cells_) cell.erase(cell.find_last_not_of(' ') + 1);
        return std::move(cells_);
    }

private:
    char separator_;
    CsvRecords::Cells cells_{1};
    bool began_with_quote_ = false;
    bool in_quotes_ = false;
};

}  // namespace

bool CsvRecords::read_line() {
    std::streambuf& bytes = *file_.rdbuf();
    if (bytes.sgetc() == EOF) return false;
    ++line_number_;
    line_.clear();
    int byte = bytes.sbumpc();
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = bytes.sbumpc()) {
        if (byte == 0) throw Error("this is not UTF-8 text; save the file so");
        if (line_.size() == kMaxRowBytes) throw Error("it is longer than 1 MiB");
        line_ += char(byte);
    }
    if (byte == '\r' && bytes.sgetc() == '\n') bytes.sbumpc();
    if (line_.starts_with(kByteOrderMark)) line_.erase(0, kByteOrderMark.size());
    return true;
}

CsvRecords::Cells CsvRecords::find_header(std::string_view cell) {
    while (read_line()) {
        for (const char separator : {',', ';', '\t'}) {
            Row row(separator);
            row.add(line_);
            Cells cells = row.take();
            separator_ = separator;
            if (std::ranges::count(cells, cell) > 0) return cells;
        }
    }
    return {};
}

CsvRecords::Cells CsvRecords::next() {
    if (!read_line()) return {};
    Row row(separator_);
    const int first_line = line_number_;
    for (std::size_t length = 0; !row.add(line_);) {
        length += line_.size() + 1;
        if (length <= kMaxRowBytes && read_line()) continue;
        line_number_ = first_line;
        throw Error("a quotation mark is never closed");
    }
    return row.take();
}

}  // namespace midview
