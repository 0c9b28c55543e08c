// Reports an export's progress: as a bar on a terminal, and as an occasional plain line in a log.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "core/progress.hpp"

namespace midview {

/// Formats a duration as "2:05" or, from an hour on, as "1:02:05".
std::string clock_text(std::int64_t seconds);

/// Returns a text such as "120 of 300 frames (40%), 24.0 a second, 0:08 left". Without a total it gives only the count
/// and the rate.
std::string describe_progress(std::int64_t done, std::optional<std::int64_t> total, double seconds, const char* unit);

/// With this variable in its environment, a command writes a line for each step of its progress, for the window to
/// read.
inline constexpr const char* kProgressLinesVariable = "MIDVIEW_PROGRESS_LINES";

struct ProgressReport {
    std::optional<float> share;  ///< How much is done, from 0 to 1, if that is known.
    std::string text;
};

/// Returns the report in such a line, or nothing if the line is another message.
std::optional<ProgressReport> parse_progress_line(std::string_view line);

/// Counts finished items and reports to stderr. An item that takes seconds is reported stage by stage,
/// and an interrupt then ends it between two stages.
class Progress {
public:
    /// `unit` is a plural noun, such as "frames". The total may be an estimate.
    Progress(std::optional<std::int64_t> total, const char* unit);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void advance();
    /// Removes the bar and prints a summary line.
    void finish(const std::string& output);

private:
    using Clock = std::chrono::steady_clock;

    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
    void report_stage(const std::string& stage);
    /// Shows the count of items and the stage, if there is one, unless a report has just been shown.
    void report(const std::string& stage = "");
    void erase_bar();

    std::optional<std::int64_t> total_;
    const char* unit_;
    bool for_window_;
    bool on_terminal_;
    std::int64_t done_ = 0;
    Clock::time_point start_ = Clock::now();
    double next_report_ = 0;
    double item_start_ = 0;
    ProgressListener listener_{[this](const std::string& stage) { report_stage(stage); }};
};

}  // namespace midview
