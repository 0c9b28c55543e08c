// Test helpers for scratch folders, the optional real data, and running the built program.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#define SKIP_WITHOUT_DATA(relative) \
    if (!std::filesystem::exists(::midview::real_data(relative))) GTEST_SKIP() << "no real data: set MIDVIEW_DATA"

namespace midview {

/// Returns a path under $MIDVIEW_DATA, which defaults to ../shared/data.
std::string real_data(const std::string& relative);

/// A new temporary folder. The destructor removes it with its contents.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::string operator/(const std::string& name) const { return path_ / name; }
    /// Returns the sorted names of the files in the folder.
    std::vector<std::string> names() const;

private:
    std::filesystem::path path_;
};

std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& contents);

struct Outcome {
    int exit_code = 0;
    std::string out;
    std::string err;
};

/// Returns the path of the `midview` program that was built beside the running test.
std::string midview_program();

/// Runs a program to its end. The first word is looked up on the PATH.
Outcome run_program(const std::vector<std::string>& words);
Outcome run_midview(std::vector<std::string> words);

}  // namespace midview
