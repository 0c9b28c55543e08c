// A build tool: `midview_reference FOLDER` writes every generated document into that folder.
#include <fmt/core.h>

#include <filesystem>

#include "media/write/output_file.hpp"
#include "packaging/reference/reference.hpp"

int main(int argc, char** argv) try {
    using namespace midview;
    if (argc != 2) throw std::invalid_argument("name the folder to write to");
    const std::filesystem::path folder = argv[1];
    write_whole_file(folder / "midview.1", manual_page());
    write_whole_file(folder / "settings.md", settings_page());
    write_whole_file(folder / "_settings.py", python_settings());
    write_whole_file(folder / "midview.bash", bash_completion());
    write_whole_file(folder / "midview.zsh", zsh_completion());
    write_whole_file(folder / "midview.fish", fish_completion());
} catch (const std::exception& failure) {
    fmt::print(stderr, "midview_reference: {}\n", failure.what());
    return 1;
}
