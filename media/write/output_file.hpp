// Outputs that appear under their name whole or not at all, and never replace an input.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace midview {

/// Written under a hidden name beside its target, and removed unless it is committed. Every failure throws an Error.
class OutputFile {
public:
    explicit OutputFile(std::string path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    void seek(std::int64_t position) { position_ = position; }
    std::int64_t position() const { return position_; }
    std::int64_t size() const { return size_; }
    /// Claims disk space, so that writing up to that size cannot fail for lack of it.
    void reserve(std::int64_t total_bytes);

    void commit();
    /// Keeps the file as NAME.partial.EXT, numbered if that exists. Returns the name.
    std::string keep_as_partial();

private:
    [[noreturn]] void fail(int error_number) const;
    void close_as(const std::string& name);

    std::string path_;
    std::string target_;  ///< With links followed, so that they stay links.
    std::string temporary_;
    int descriptor_ = -1;
    std::int64_t position_ = 0;
    std::int64_t size_ = 0;
    std::int64_t reserved_ = 0;
};

void write_whole_file(const std::string& path, std::string_view bytes);

/// For the start of a command. Throws if the output, a file or a numbered sequence, cannot be written or would replace
/// one of the inputs under whatever name.
void check_output(const std::string& output, const std::vector<std::string>& input_files);

}  // namespace midview
