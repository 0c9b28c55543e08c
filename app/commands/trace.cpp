// midview trace: percentiles by stage, or two runs side by side.
#include <algorithm>

#include "app/command.hpp"
#include "app/report.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/trace/trace_file.hpp"

namespace midview {
namespace {

using Series = TraceSummary::Series;

/// Sorts the rows: the frame's time first, then the stages track by track, then the counters.
std::vector<const Series*> in_reading_order(std::vector<const Series*> rows) {
    const auto section = [](const Series* series) {
        const std::size_t slash = series->label.find('/');
        if (series->label == kFrameTimeLabel) return std::pair(0, std::string());
        return slash == std::string::npos ? std::pair(2, std::string()) : std::pair(1, series->label.substr(0, slash));
    };
    std::ranges::stable_sort(rows, {}, section);
    return rows;
}

std::string indented(const Series& series) {
    return std::string(2 * std::size_t(series.depth), ' ') + printable(fmt::format("{:.80}", series.label));
}

std::string compared(const Distribution& first, const Distribution& second, double Distribution::*figure) {
    const auto cell = [&](const Distribution& run) { return run.count ? fmt::format("{:.3f}", run.*figure) : "-"; };
    const bool comparable = first.*figure != 0 && second.count > 0;
    return fmt::format("{:>10}{:>10}{:>10}", cell(first), cell(second),
                       comparable ? fmt::format("{:+.1f}%", 100 * (second.*figure / first.*figure - 1)) : "-");
}

class TraceCommand final : public Command {
public:
    void declare(Parameters& /*options*/) override {}

    void run(const Arguments& paths) override {
        std::vector<const Series*> rows;
        runs_.reserve(paths.size());
        for (const std::string& path : paths) {
            const TraceSummary& summary = runs_.emplace_back(read_trace(path));
            if (!summary.find(kFrameTimeLabel)) throw Error("the trace {} holds no frames", path);
            for (const Series& series : summary.series()) {
                if (runs_.size() == 1 || !runs_.front().find(series.label)) rows.push_back(&series);
                label_width_ = std::max(label_width_, indented(series).size());
            }
        }
        rows = in_reading_order(std::move(rows));
        if (runs_.size() == 1) return print_percentiles(rows);
        for (std::size_t run = 0; run < 2; ++run) {
            const auto frames = figures(run, kFrameTimeLabel).count;
            print_line("{}: {}, {} frame{}", "AB"[run], paths[run], frames, frames == 1 ? "" : "s");
        }
        print_comparison(rows);
    }

private:
    Distribution figures(std::size_t run, std::string_view label) const {
        const Series* series = runs_[run].find(label);
        return series ? distribution_of(series->samples) : Distribution{};
    }

    void print_percentiles(const std::vector<const Series*>& rows) const {
        print_line("{:<{}}{:>8}{:>10}{:>10}{:>10}{:>10}{:>10}", "", label_width_, "frames", "mean", "p50", "p90", "p99",
                   "max");
        for (const Series* row : rows) {
            const Distribution all = distribution_of(row->samples);
            print_line("{:<{}}{:>8}{:>10.3f}{:>10.3f}{:>10.3f}{:>10.3f}{:>10.3f}", indented(*row), label_width_,
                       all.count, all.mean, all.p50, all.p90, all.p99, all.max);
        }
    }

    void print_comparison(const std::vector<const Series*>& rows) const {
        print_line("{:<{}}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}", "", label_width_, "p50 A", "p50 B", "change", "p99 A",
                   "p99 B", "change");
        for (const Series* row : rows) {
            const Distribution first = figures(0, row->label);
            const Distribution second = figures(1, row->label);
            print_line("{:<{}}{}{}", indented(*row), label_width_, compared(first, second, &Distribution::p50),
                       compared(first, second, &Distribution::p99));
        }
    }

    std::vector<TraceSummary> runs_;
    std::size_t label_width_ = 0;
};

const bool kRegistered = register_command<TraceCommand>({.name = "trace",
                                                         .summary = "Print a trace's times by stage, or compare two",
                                                         .arguments = "FILE [OTHER]",
                                                         .min_arguments = 1,
                                                         .max_arguments = 2});

}  // namespace
}  // namespace midview
