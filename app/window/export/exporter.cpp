#include "app/window/export/exporter.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/log.hpp"
#include "media/read/descriptor.hpp"

namespace midview {
namespace {

constexpr int kAddedNiceness = 5;

void check(int error_number) {
    if (error_number != 0) throw Error("cannot start the export: {}", std::strerror(error_number));
}

/// Starts a process with stderr as its only stream, in a process group of its own. The terminal's Ctrl-C then reaches
/// it only through the window, because a second signal would end it before it has closed its files.
struct Spawning {
    Spawning() {
        posix_spawn_file_actions_init(&files);
        posix_spawnattr_init(&attributes);
    }
    Spawning(const Spawning&) = delete;
    Spawning& operator=(const Spawning&) = delete;
    ~Spawning() {
        posix_spawn_file_actions_destroy(&files);
        posix_spawnattr_destroy(&attributes);
    }

    pid_t start_this_program(char* const* arguments, char* const* variables, int error_stream) {
        check(posix_spawn_file_actions_adddup2(&files, error_stream, STDERR_FILENO));
        check(posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0));
        check(posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0));
        check(posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1));
        check(posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP));
        pid_t process = 0;
        check(posix_spawn(&process, "/proc/self/exe", &files, &attributes, arguments, variables));
        return process;
    }

    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
};

bool remove_prefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found) text.remove_prefix(prefix.size());
    return found;
}

}  // namespace

struct Exporter::Process {
    pid_t id = 0;
    FileDescriptor messages;  ///< The reading end of its stderr.
    std::string unread;
};

Exporter::Exporter(Notices& notices) : notices_(notices) {}

Exporter::~Exporter() {
    cancel();
    while (running()) {
        pollfd readable{process_->messages.get(), POLLIN, 0};
        poll(&readable, 1, -1);
        update();
    }
}

void Exporter::start(const std::vector<std::string>& words, const std::string& output) {
    std::string program = "midview";
    std::vector<char*> arguments = {program.data()};
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    std::string wants_progress = fmt::format("{}=1", kProgressLinesVariable);
    std::vector<char*> variables = {wants_progress.data()};
    for (char** variable = environ; *variable; ++variable) variables.push_back(*variable);
    variables.push_back(nullptr);

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) check(errno);
    auto process = std::make_unique<Process>();
    process->messages = FileDescriptor(ends[0]);
    const FileDescriptor writing_end(ends[1]);
    if (fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0) check(errno);
    process->id = Spawning().start_this_program(arguments.data(), variables.data(), writing_end.get());
    // This fails only if the process has already ended, which update() reports.
    setpriority(PRIO_PGRP, id_t(process->id), getpriority(PRIO_PROCESS, 0) + kAddedNiceness);

    process_ = std::move(process);
    output_ = output;
    progress_ = {.share = std::nullopt, .text = "starting"};
    cancelled_ = gave_cause_ = false;
    log(Severity::notice, "exporting " + output);
}

bool Exporter::update() {
    if (!running()) return false;
    std::array<char, 65536> bytes;
    const ssize_t count = read(process_->messages.get(), bytes.data(), bytes.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    std::string& unread = process_->unread;
    if (count > 0) unread.append(bytes.data(), std::size_t(count));
    for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos; unread.erase(0, end + 1)) {
        take_line(std::string_view(unread).substr(0, end));
    }
    if (count <= 0) finish();
    return true;
}

void Exporter::take_line(std::string_view line) {
    if (const std::optional<ProgressReport> report = parse_progress_line(line)) {
        progress_ = {report->share ? report->share : progress_.share, report->text};
        return;
    }
    remove_prefix(line, "midview: ");
    if (remove_prefix(line, "error: ")) {
        gave_cause_ = true;
        if (!cancelled_) notices_.error(fmt::format("the export failed: {}", line));
        return;
    }
    const bool warns = remove_prefix(line, "warning: ");
    const std::string text = fmt::format("export: {}", line);
    log(warns ? Severity::warning : Severity::notice, text);
    if (warns || cancelled_) notices_.repeat_warning(text);  // A cancelled export says what it has kept.
}

void Exporter::finish() {
    int status = 0;
    while (waitpid(process_->id, &status, 0) < 0 && errno == EINTR) {
    }
    process_.reset();
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return notices_.info("exported " + output_);
    if (cancelled_) return notices_.info("cancelled the export of " + output_);
    if (gave_cause_) return;
    notices_.error(fmt::format("the export failed: {}", WIFSIGNALED(status)
                                                            ? strsignal(WTERMSIG(status))
                                                            : fmt::format("exit code {}", WEXITSTATUS(status))));
}

void Exporter::cancel() {
    if (running() && !std::exchange(cancelled_, true)) kill(process_->id, SIGTERM);
}

}  // namespace midview
