// Writes CSV's cells, and reads CSV as people and spreadsheets write it: with commas, semicolons or tabs, quoted cells,
// and any line ends.
#pragma once

#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "core/parameters.hpp"

namespace midview {

/// Quotes text as a single-line CSV cell. A leading apostrophe keeps a spreadsheet from evaluating it as a formula.
std::string csv_text_cell(std::string_view bytes);

/// Splits a stream into rows. A fault throws an Error with its cause, to which the caller adds the file and the line.
class CsvParser {
public:
    using Cells = std::vector<std::string>;

    explicit CsvParser(std::istream& file) : file_(file) {}

    /// Returns the first line that holds `cell`, and adopts its separator. Returns no cells if no line holds it.
    Cells find_header(std::string_view cell);
    /// Returns the first line that is neither blank nor a `#` comment, and adopts the separator that it uses.
    Cells first_row();
    /// Returns the next row, or no cells at the end of the file.
    Cells next();

    /// Parses a cell as parse_real() does. Unless commas separate the cells, the number may have a decimal comma.
    double number(std::string cell, Limits limits) const;
    /// Returns the number, from 1, of the line that was read last.
    int line_number() const { return line_number_; }

private:
    bool read_line();
    Cells split_line(char separator);

    std::istream& file_;
    std::string line_;
    int line_number_ = 0;
    char separator_ = ',';
};

}  // namespace midview
