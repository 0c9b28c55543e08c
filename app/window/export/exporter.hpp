// Runs the window's exports.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/export/progress.hpp"
#include "app/window/notices.hpp"

namespace midview {

/// An export is `midview render` in a process of its own, at a lower priority. So it writes exactly what that command
/// writes, and shares no threads, trace or OpenGL state with the window. Its warnings and errors become notices.
class Exporter {
public:
    explicit Exporter(Notices& notices);
    Exporter(const Exporter&) = delete;
    Exporter& operator=(const Exporter&) = delete;
    /// Cancels a running export, and waits until it has closed its files.
    ~Exporter();

    /// Starts the program with these words after its name. None may be running. `output` is the name for messages.
    void start(const std::vector<std::string>& words, const std::string& output);
    /// Takes what the export has reported, without waiting. Returns whether there was anything.
    bool update();
    /// Stops the export as Ctrl-C would, which keeps the finished part of a video.
    void cancel();

    bool running() const { return process_ != nullptr; }
    bool cancelled() const { return cancelled_; }
    const std::string& output() const { return output_; }
    const ProgressReport& progress() const { return progress_; }

private:
    struct Process;

    void take_line(std::string_view line);
    void finish();

    Notices& notices_;
    std::unique_ptr<Process> process_;
    std::string output_;
    ProgressReport progress_;
    bool cancelled_ = false;
    bool gave_cause_ = false;
};

}  // namespace midview
