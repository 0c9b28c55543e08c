// midview trace: times by stage and by segment, for one run or two side by side, and a verdict on each.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "app/command.hpp"
#include "app/report.hpp"
#include "app/timing/frame_chart.hpp"
#include "app/timing/verdict.hpp"
#include "core/error.hpp"
#include "core/trace/trace_file.hpp"
#include "media/file_names.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

using Json = nlohmann::ordered_json;
using Outline = std::vector<OutlineRow>;

/// The stages of this many segments fit side by side.
constexpr std::size_t kMostColumns = 8;

std::string indented(const OutlineRow& row) {
    return std::string(2 * std::size_t(row.depth), ' ') + printable(fmt::format("{:.80}", row.series->label));
}

std::size_t label_width(const Outline& outline) {
    std::size_t width = 0;
    for (const OutlineRow& row : outline) width = std::max(width, indented(row).size());
    return width;
}

Distribution figures_of(const TraceSummary& trace, const OutlineRow& row) {
    const TraceSummary::Series* series = trace.find(row.series->label);
    return series ? distribution_of(series->samples) : Distribution{};
}

std::string cell(const Distribution& figures, double Distribution::*figure) {
    return fmt::format(" {:>9}", figures.count ? fmt::format("{:.3f}", figures.*figure) : "-");
}

void print_percentiles(const Outline& outline) {
    const std::size_t width = label_width(outline);
    print_line("{:<{}}{:>8}{:>10}{:>10}{:>10}{:>10}{:>10}", "", width, "frames", "mean", "p50", "p90", "p99", "max");
    for (const OutlineRow& row : outline) {
        const Distribution all = distribution_of(row.series->samples);
        print_line("{:<{}}{:>8} {:>9.3f} {:>9.3f} {:>9.3f} {:>9.3f} {:>9.3f}", indented(row), width, all.count,
                   all.mean, all.p50, all.p90, all.p99, all.max);
    }
}

void print_comparison(const std::vector<TraceSummary>& traces) {
    const Outline outline = outline_of(traces);
    const std::size_t width = label_width(outline);
    print_line("{:<{}}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}", "", width, "p50 A", "p50 B", "change", "p99 A", "p99 B",
               "change");
    for (const OutlineRow& row : outline) {
        const Distribution first = figures_of(traces[0], row), second = figures_of(traces[1], row);
        const auto compared = [&](double Distribution::*figure) {
            const bool comparable = first.*figure != 0 && second.count > 0;
            return fmt::format("{}{} {:>9}", cell(first, figure), cell(second, figure),
                               comparable ? fmt::format("{:+.1f}%", 100 * (second.*figure / first.*figure - 1)) : "-");
        };
        print_line("{:<{}}{}{}", indented(row), width, compared(&Distribution::p50), compared(&Distribution::p99));
    }
}

std::pair<std::int64_t, std::int64_t> frame_numbers(const TraceAnalysis& analysis, const Segment& segment) {
    const std::vector<TraceSummary::Frame>& frames = analysis.trace().frames();
    return {frames[segment.frames.first].number, frames[segment.frames.end - 1].number};
}

void print_segments(const TraceAnalysis& analysis) {
    print_line("{:>7}{:>14}{:>8}{:>10}{:>10}{:>13}  {}", "segment", "frames", "missed", "fps", "busy p50",
               "latency p50", "begins with");
    std::size_t number = 0;
    for (const Segment& segment : analysis.segments()) {
        const auto [first, last] = frame_numbers(analysis, segment);
        const Pace& pace = segment.pace;
        print_line("{:>7}{:>14}{:>8}{:>10.1f}{:>10.3f}{:>13.3f}  {}", ++number, fmt::format("{}-{}", first, last),
                   pace.judged ? std::to_string(pace.missed) : "-", pace.throughput(), pace.busy.p50, pace.latency.p50,
                   segment.short_label(60));
    }
}

/// Prints the medians of the segments with the most frames side by side.
void print_stages_by_segment(const TraceAnalysis& analysis, const Outline& outline) {
    std::vector<const Segment*> shown;
    for (const Segment& segment : analysis.segments()) shown.push_back(&segment);
    std::ranges::stable_sort(shown, std::greater(), [](const Segment* segment) { return segment->frames.size(); });
    shown.resize(std::min(shown.size(), kMostColumns));
    std::ranges::sort(shown);

    const std::size_t width = std::max<std::size_t>(label_width(outline), 14);
    std::string line = fmt::format("{:<{}}", "p50 in segment", width);
    for (const Segment* segment : shown) line += fmt::format("{:>10}", segment - analysis.segments().data() + 1);
    print_line("{}", line);
    for (const OutlineRow& row : outline) {
        line = fmt::format("{:<{}}", indented(row), width);
        for (const Segment* segment : shown) line += cell(row.series->within(segment->frames), &Distribution::p50);
        print_line("{}", line);
    }
}

Json as_json(const Distribution& all) {
    return {{"frames", all.count}, {"mean", all.mean}, {"p50", all.p50},
            {"p90", all.p90},      {"p99", all.p99},   {"max", all.max}};
}

/// Returns the figures that a whole trace and a segment have in common.
Json as_json(const Pace& pace, const Outline& outline, FrameSpan frames) {
    Json series = Json::array();
    for (const OutlineRow& row : outline) {
        const Distribution figures = row.series->within(frames);
        if (figures.count == 0) continue;
        series.push_back({{"label", row.series->label}, {"parent", row.parent.empty() ? Json() : Json(row.parent)}});
        series.back().update(as_json(figures));
    }
    return {{"frames", frames.size()},
            {"judged", pace.judged},
            {"missed", pace.missed},
            {"throughput_fps", pace.throughput()},
            {"busy_ms", as_json(pace.busy)},
            {"latency_ms", as_json(pace.latency)},
            {"series", series}};
}

struct JudgedRun {
    JudgedRun(std::string file, const TraceSummary& trace, std::optional<double> budget, double allowed_percent)
        : path(std::move(file)),
          outline(outline_of({&trace, 1})),
          analysis(trace, budget),
          verdict(analysis, !budget, allowed_percent) {}

    Json to_json() const {
        Json run{{"file", path}};
        run.update(as_json(analysis.pace(), outline, {0, analysis.frames().size()}));
        for (const Segment& segment : analysis.segments()) {
            const auto [first, last] = frame_numbers(analysis, segment);
            run["segments"].push_back({{"label", segment.label}, {"first_frame", first}, {"last_frame", last}});
            run["segments"].back().update(as_json(segment.pace, outline, segment.frames));
        }
        run["verdict"] = verdict.as_json();
        return run;
    }

    std::string path;
    Outline outline;
    TraceAnalysis analysis;
    Verdict verdict;
};

class TraceCommand final : public Command {
public:
    void declare(Parameters& options) override {
        options.number("budget", budget_, {0, 3'600'000}, "ms",
                       "Exit with 1 if a frame of the last trace takes longer; 0 judges by the source's frame rate");
        options.number("allow-missed", allowed_percent_, {0, 100}, "%", "The share of frames that may miss the budget");
        options.flag("json", json_, "Print an array with an object for each trace");
        options.text("chart", chart_, "FILE.svg", "Also draw each frame's stages");
    }

    void run(const Arguments& paths) override {
        if (!chart_.empty()) {
            if (extension_of(chart_) != ".svg") throw UsageError("--chart {}: the name must end in .svg", chart_);
            check_output(chart_, paths);
        }
        for (const std::string& path : paths) {
            if (!traces_.emplace_back(read_trace(path)).find(kFrameTimeLabel))
                throw Error("the trace {} holds no frames", path);
        }
        const std::optional<double> budget = budget_ > 0 ? std::optional<double>(budget_) : std::nullopt;
        for (std::size_t index = 0; index < paths.size(); ++index)
            runs_.emplace_back(paths[index], traces_[index], budget, allowed_percent_);

        json_ ? print_as_json() : print_as_text();
        if (!chart_.empty()) draw_chart();
        if (const JudgedRun& last = runs_.back(); budget && last.verdict.held() == false) {
            std::fflush(stdout);  // In a log of both streams, the error then follows the report.
            throw Error("{} {}", last.path, last.verdict.headline());
        }
    }

private:
    void print_as_json() const {
        Json all = Json::array();
        for (const JudgedRun& run : runs_) all.push_back(run.to_json());
        print_json(all);
    }

    void print_as_text() const {
        const bool alone = runs_.size() == 1;
        for (std::size_t index = 0; index < runs_.size() && !alone; ++index) {
            const std::size_t frames = traces_[index].frames().size();
            print_line("{}: {}, {} frame{}", "AB"[index], runs_[index].path, frames, frames == 1 ? "" : "s");
        }
        alone ? print_percentiles(runs_[0].outline) : print_comparison(traces_);
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            const JudgedRun& run = runs_[index];
            if (run.analysis.segments().size() > 1) {
                print_line("");
                if (!alone) print_line("Segments of {}", "AB"[index]);
                print_segments(run.analysis);
                if (alone) print_line("");
                if (alone) print_stages_by_segment(run.analysis, run.outline);
            }
            print_line("");
            print_line("Verdict{}: {}.", alone ? "" : fmt::format(" on {}", "AB"[index]), run.verdict.headline());
            for (const std::string& line : run.verdict.details()) print_line("  {}", line);
        }
    }

    void draw_chart() const {
        std::vector<ChartedRun> charted;
        for (const JudgedRun& run : runs_) {
            std::string name = std::filesystem::path(run.path).filename();
            if (runs_.size() > 1) name = fmt::format("{}: {}", "AB"[charted.size()], name);
            charted.push_back({run.verdict.held() ? name + " " + run.verdict.headline() : name, &run.analysis});
        }
        write_whole_file(chart_, draw_frame_chart(charted));
    }

    float budget_ = 0;
    float allowed_percent_ = 0;
    bool json_ = false;
    std::string chart_;
    std::vector<TraceSummary> traces_;
    std::deque<JudgedRun> runs_;
};

const bool kRegistered =
    register_command<TraceCommand>({.name = "trace",
                                    .summary = "Say whether a traced run held its frame rate, or compare two",
                                    .arguments = "FILE [OTHER]",
                                    .min_arguments = 1,
                                    .max_arguments = 2});

}  // namespace
}  // namespace midview
