#include "app/export/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "media/read/source.hpp"

namespace midview {
namespace {

constexpr double kBarInterval = 0.1;
constexpr double kLineInterval = 5;
constexpr double kSlowItem = 0.5;  ///< The seconds after which a terminal shows an item's stages.
constexpr int kBarCells = 20;
/// A line for the window goes on with the thousandths that are done, or -1, and then the text.
constexpr std::string_view kLineStart = "progress ";

/// Returns how many columns the bar may take. A line that wrapped could not be overwritten.
std::size_t usable_columns() {
    winsize window = {};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col - 1 : 79;
}

}  // namespace

std::string clock_text(std::int64_t seconds) {
    return seconds < 3600 ? fmt::format("{}:{:02}", seconds / 60, seconds % 60)
                          : fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string describe_progress(std::int64_t done, std::optional<std::int64_t> total, double seconds, const char* unit) {
    const double rate = double(done) / seconds;
    if (!total || done > *total) return fmt::format("{} {}, {:.1f} a second", done, unit, rate);
    return fmt::format("{} of {} {} ({}%), {:.1f} a second, {} left", done, *total, unit, 100 * done / *total, rate,
                       clock_text(std::lround(double(*total - done) / rate)));
}

std::optional<ProgressReport> parse_progress_line(std::string_view line) {
    if (!line.starts_with(kLineStart)) return std::nullopt;
    int thousandths = 0;
    const auto [rest, failure] = std::from_chars(line.begin() + kLineStart.size(), line.end(), thousandths);
    if (failure != std::errc() || rest == line.end()) return std::nullopt;
    return ProgressReport{thousandths < 0 ? std::nullopt : std::optional(float(thousandths) / 1000),
                          {rest + 1, line.end()}};
}

Progress::Progress(std::optional<std::int64_t> total, const char* unit)
    : total_(total),
      unit_(unit),
      for_window_(std::getenv(kProgressLinesVariable)),
      on_terminal_(!for_window_ && isatty(STDERR_FILENO)) {}

Progress::~Progress() {
    erase_bar();
}

void Progress::advance() {
    ++done_;
    item_start_ = seconds();
    if (total_ != 1) report();
}

void Progress::report_stage(const std::string& stage) {
    if (interrupted()) throw Interrupted();
    if (seconds() - item_start_ >= (on_terminal_ || for_window_ ? kSlowItem : kLineInterval)) report(stage);
}

void Progress::report(const std::string& stage) {
    const double now = seconds();
    if (now < next_report_) return;
    next_report_ = now + (on_terminal_ || for_window_ ? kBarInterval : kLineInterval);
    std::string line = done_ == 0 ? "" : describe_progress(done_, total_, now, unit_);
    line += (line.empty() || stage.empty() ? "" : "; ") + stage;
    if (for_window_) {
        const std::int64_t thousandths = total_ > 1 && done_ <= *total_ ? 1000 * done_ / *total_ : -1;
        std::fputs(fmt::format("{}{} {}\n", kLineStart, thousandths, line).c_str(), stderr);
        return;
    }
    if (!on_terminal_) return notice("{}", line);
    if (total_ && done_ <= *total_ && stage.empty()) {
        line = fmt::format("[{:<{}}] {}", std::string(kBarCells * done_ / *total_, '#'), kBarCells, line);
    }
    // The cursor goes back to the start, so that a message from elsewhere overwrites the bar. Unlike fmt::print(),
    // fputs() does not throw if the terminal has gone.
    std::fputs((line.substr(0, usable_columns()) + "\x1b[K\r").c_str(), stderr);
}

void Progress::finish(const std::string& output) {
    erase_bar();
    if (done_ < 2) return;
    notice("{} {} to {} in {}, {:.1f} a second", done_, unit_, output, clock_text(std::lround(seconds())),
           double(done_) / seconds());
}

void Progress::erase_bar() {
    if (on_terminal_ && next_report_ > 0) std::fputs("\x1b[K", stderr);
}

}  // namespace midview
