// Atomic file output. A file appears under its name whole or not at all, and never replaces an input.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace midview {

/// A file that is written under a hidden name beside its target, and deleted unless it is committed or closed under
/// another name.
/// Every failure throws an Error.
class OutputFile {
public:
    explicit OutputFile(std::string path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    /// Reads back what was written at `position`, and returns the number of bytes, or -1 on failure.
    std::int64_t read(std::int64_t position, std::span<std::uint8_t> bytes) const;
    void seek(std::int64_t position) { position_ = position; }
    std::int64_t position() const { return position_; }
    std::int64_t size() const { return size_; }
    /// Preallocates disk space, so that writing up to `total_bytes` cannot fail on a full disk.
    void reserve(std::int64_t total_bytes);

    /// Closes the file and renames it to its target.
    void commit();
    /// Closes the file under another name in its target's folder, and replaces any file of that name.
    void close_as(const std::string& name);

private:
    [[noreturn]] void fail(int error_number) const;

    std::string path_;
    std::string target_;  ///< The path with symbolic links resolved, so that a link stays a link.
    std::string temporary_;
    int descriptor_ = -1;
    std::int64_t position_ = 0;
    std::int64_t size_ = 0;
    std::int64_t reserved_ = 0;
};

/// Returns NAME.partial.EXT for number 1, and otherwise NAME-2.partial.EXT and so on.
std::string partial_name(const std::string& path, int number);
/// Returns the first such name that no file has.
std::string unused_partial_name(const std::string& path);

void write_whole_file(const std::string& path, std::string_view bytes);

/// Throws if `output`, a file or a numbered sequence, cannot be written or is one of the inputs under any name.
/// Commands call this before they start work.
void check_output(const std::string& output, const std::vector<std::string>& input_files);

}  // namespace midview
