// Splits CSV into rows of cells, whichever separator and line ends a spreadsheet gave it.
#pragma once

#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace midview {

/// Cells come without their quotation marks and the spaces around them. Failures throw an Error.
class CsvRecords {
public:
    using Cells = std::vector<std::string>;

    explicit CsvRecords(std::istream& file) : file_(file) {}

    /// Passes over lines until one has that cell, which also tells the separator. Empty if there is none.
    Cells find_header(std::string_view cell);
    /// The row after the last; empty at the end.
    Cells next();

    char separator() const { return separator_; }
    /// The last that was read, from 1.
    int line_number() const { return line_number_; }

private:
    bool read_line();

    std::istream& file_;
    std::string line_;
    int line_number_ = 0;
    char separator_ = ',';
};

}  // namespace midview
