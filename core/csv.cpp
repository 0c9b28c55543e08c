#include "core/csv.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace midview {
namespace {

using Cells = CsvParser::Cells;

constexpr std::size_t kMaxRowBytes = 1 << 20;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kMinusSign = "\u2212";  // Spreadsheets write it in some languages, such as Swedish.

/// Splits one CSV row into cells. It is fed line by line, because a quoted cell may span lines.
class CsvRow {
public:
    explicit CsvRow(char separator) : separator_(separator) {}

    /// Returns whether the row is complete.
    bool add(std::string_view line) {
        for (const char letter : line) {
            std::string& cell = cells_.back();
            if (letter == '"' && (cell.empty() || began_with_quote_)) {
                if (began_with_quote_ && !in_quotes_) cell += '"';  // Two quotation marks stand for one.
                began_with_quote_ = true;
                in_quotes_ = !in_quotes_;
            } else if (letter == separator_ && !in_quotes_) {
                began_with_quote_ = false;
                cells_.emplace_back();
            } else if (letter != ' ' || !cell.empty()) {
                cell += letter;
            }
        }
        if (in_quotes_) cells_.back() += ' ';  // The line break.
        return !in_quotes_;
    }

    /// Returns the cells without the quotation marks and spaces around them.
    Cells take() {
        for (std::string& cell : cells_) cell.erase(cell.find_last_not_of(' ') + 1);
        return std::move(cells_);
    }

private:
    char separator_;
    Cells cells_{1};
    bool began_with_quote_ = false;
    bool in_quotes_ = false;
};

}  // namespace

std::string csv_text_cell(std::string_view bytes) {
    const std::string text = printable(bytes);
    if (text.empty()) return "";
    std::string cell = std::string_view("=+-@ ").find(text.front()) == std::string_view::npos ? "\"" : "\"'";
    for (const char letter : text) {
        if (letter == '"') cell += '"';
        cell += letter;
    }
    return cell + '"';
}

Cells CsvParser::find_header(std::string_view cell) {
    while (read_line()) {
        for (const char separator : {',', ';', '\t'}) {
            Cells cells = split_line(separator);
            if (std::ranges::count(cells, cell) > 0) return cells;
        }
    }
    return {};
}

Cells CsvParser::first_row() {
    while (read_line()) {
        const std::string_view text = trim(line_, " \t,;");
        if (text.empty() || text.starts_with('#')) continue;
        const std::size_t found = text.find_first_of(";\t");
        return split_line(found == std::string_view::npos ? ',' : text[found]);
    }
    return {};
}

Cells CsvParser::next() {
    if (!read_line()) return {};
    CsvRow row(separator_);
    const int first_line = line_number_;
    for (std::size_t length = 0; !row.add(line_);) {
        length += line_.size() + 1;
        if (length <= kMaxRowBytes && read_line()) continue;
        line_number_ = first_line;
        throw Error("a quotation mark is never closed");
    }
    return row.take();
}

double CsvParser::number(std::string cell, Limits limits) const {
    if (separator_ != ',') std::ranges::replace(cell, ',', '.');
    if (cell.starts_with(kMinusSign)) cell.replace(0, kMinusSign.size(), "-");
    return parse_real(cell, limits);
}

Cells CsvParser::split_line(char separator) {
    CsvRow row(separator_ = separator);
    row.add(line_);
    return row.take();
}

bool CsvParser::read_line() {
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

}  // namespace midview
