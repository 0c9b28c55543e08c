#include "tests/support/files.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace midview {

std::string real_data(const std::string& relative) {
    const char* root = std::getenv("MIDVIEW_DATA");
    return std::filesystem::path(root ? root : "../shared/data") / relative;
}

ScratchFolder::ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "midview-test-XXXXXX";
    if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), name);
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> ScratchFolder::names() const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) found.push_back(entry.path().filename());
    std::sort(found.begin(), found.end());
    return found;
}

std::string read_file(const std::string& path) {
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return contents.str();
}

void write_file(const std::string& path, const std::string& contents) {
    std::ofstream(path, std::ios::binary) << contents;
}

std::string midview_program() {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename("midview");
}

Outcome run_program(const std::vector<std::string>& words) {
    const ScratchFolder streams;
    posix_spawn_file_actions_t redirections;
    posix_spawn_file_actions_init(&redirections);
    posix_spawn_file_actions_addopen(&redirections, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&redirections, STDOUT_FILENO, (streams / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&redirections, STDERR_FILENO, (streams / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
    argv.push_back(nullptr);

    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &redirections, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&redirections);
    if (failure) throw std::system_error(failure, std::generic_category(), words.front());
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(streams / "out"),
            read_file(streams / "err")};
}

Outcome run_midview(std::vector<std::string> words) {
    words.insert(words.begin(), midview_program());
    return run_program(words);
}

}  // namespace midview
