#include "app/timing/verdict.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "app/timing/remedies.hpp"
#include "core/trace/names.hpp"

namespace midview {
namespace {

using Json = nlohmann::ordered_json;

/// The text lists no more than this. The JSON holds everything.
constexpr std::size_t kMostCauses = 5;
constexpr std::size_t kMostRanges = 8;

/// Returns a text such as "frames 3, 7-9".
std::string as_frames(const std::vector<std::int64_t>& numbers) {
    std::vector<std::string> ranges;
    std::size_t next = 0;
    while (next < numbers.size() && ranges.size() < kMostRanges) {
        const std::int64_t first = numbers[next];
        std::int64_t last = first;
        while (next < numbers.size() && (numbers[next] == last || numbers[next] == last + 1)) last = numbers[next++];
        ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    }
    return fmt::format("frame{} {}{}", numbers.size() == 1 ? "" : "s", fmt::join(ranges, ", "),
                       next < numbers.size() ? fmt::format(" and {} more", numbers.size() - next) : "");
}

std::string as_time(double milliseconds) {
    return fmt::format("{:.{}f} ms", milliseconds, milliseconds < 10 ? 2 : 1);
}

std::string subject_of(const Blame& blame) {
    if (blame.stage == kOutsideStages) return "work outside the stages";
    return blame.stage == "decode" || blame.stage == "encode" ? "the wait for " + blame.stage : blame.stage;
}

std::size_t largest_segment(const TraceAnalysis& analysis) {
    const std::vector<Segment>& all = analysis.segments();
    return std::ranges::max_element(all, {}, [](const Segment& segment) { return segment.frames.size(); }) -
           all.begin();
}

std::size_t missed_when_processed_twice(const TraceAnalysis& analysis) {
    const TraceSummary::Series* twice = analysis.trace().find(trace_name::kProcessedTwice);
    if (!twice) return 0;
    return std::ranges::count_if(twice->frames, [&](std::size_t frame) { return analysis.frames()[frame].missed(); });
}

}  // namespace

Verdict::Verdict(const TraceAnalysis& analysis, bool at_source_rate, double allowed_percent)
    : analysis_(analysis),
      at_source_rate_(at_source_rate),
      allowed_percent_(allowed_percent),
      blames_(analysis.blames()),
      longest_(analysis.longest_stage(largest_segment(analysis))) {}

std::int64_t Verdict::dropped() const {
    return at_source_rate_ ? analysis_.dropped_by_playback() + analysis_.dropped_by_output() : 0;
}

std::optional<bool> Verdict::held() const {
    const Pace& pace = analysis_.pace();
    if (pace.judged == 0) return std::nullopt;
    // A frame that misses its budget usually causes the drop, so the two are not added.
    return 100 * std::max(double(pace.missed), double(dropped())) <= allowed_percent_ * double(pace.judged);
}

std::optional<double> Verdict::one_budget() const {
    std::optional<double> budget;
    for (const TimedFrame& frame : analysis_.frames()) {
        if (!frame.judged) continue;
        if (budget && *budget != frame.budget) return std::nullopt;
        budget = frame.budget;
    }
    return budget;
}

std::string Verdict::headline() const {
    if (!held()) return "the trace records no frame rate to hold; --budget MS gives it one";
    const Pace& pace = analysis_.pace();
    const std::optional<double> budget = one_budget();
    std::string text = fmt::format(
        "{} {}: {} of {} frame{} missed it", *held() ? "held" : "did not hold",
        budget ? fmt::format("{:.4g} fps ({} a frame)", 1000 / *budget, as_time(*budget)) : "its inputs' frame rates",
        pace.missed, pace.judged, pace.judged == 1 ? "" : "s");
    if (dropped() > 0) text += fmt::format(", and {} {} dropped", dropped(), dropped() == 1 ? "was" : "were");
    if (allowed_percent_ > 0) text += fmt::format("; {:g} % may", allowed_percent_);
    return text;
}

std::vector<std::string> Verdict::remedies(const Blame& blame) const {
    const std::size_t last = analysis_.segments()[blame.segment].frames.end - 1;
    return remedies_for(blame.stage, settings_at(analysis_.trace(), last));
}

std::vector<std::int64_t> Verdict::numbers_of(const std::vector<std::size_t>& frames) const {
    std::vector<std::int64_t> numbers;
    for (const std::size_t frame : frames) numbers.push_back(analysis_.trace().frames()[frame].number);
    return numbers;
}

std::vector<std::int64_t> Verdict::source_frames_of(const std::vector<std::size_t>& frames) const {
    const TraceSummary::Series* source = analysis_.trace().find(trace_name::kSourceFrame);
    std::vector<std::int64_t> numbers;
    for (const std::size_t frame : frames) {
        const std::optional<float> number = source ? source->at(frame) : std::nullopt;
        if (!number || !(std::abs(*number) < 1e15)) return {};
        numbers.push_back(std::llround(*number));
    }
    return numbers;
}

void Verdict::explain(const Blame& blame, std::vector<std::string>& lines) const {
    const std::string where = analysis_.segments().size() > 1 ? fmt::format(" in segment {}", blame.segment + 1) : "";
    if (blame.frames.empty()) {
        lines.push_back(fmt::format("Longest stage{}: {}, at {}.", where, subject_of(blame), as_time(blame.usual)));
    } else {
        const std::string usual =
            blame.usual > 0 ? "usually takes " + as_time(blame.usual) : "does not occur in most frames";
        lines.push_back(blame.stall ? fmt::format("Stalled{}: {} took {}, and {}.", where, subject_of(blame),
                                                  as_time(blame.took), usual)
                                    : fmt::format("Too slow{}: {} takes the most time, {}.", where, subject_of(blame),
                                                  as_time(blame.took)));
        // The source frames of a film that loops would only confuse.
        const std::vector<std::int64_t> source = source_frames_of(blame.frames);
        lines.push_back(fmt::format(
            "  Missed: {}{}.", as_frames(numbers_of(blame.frames)),
            source.empty() || !std::ranges::is_sorted(source) ? "" : fmt::format(" (source {})", as_frames(source))));
    }
    lines.push_back(fmt::format("  Try: {}.", fmt::join(remedies(blame), "; ")));
}

std::vector<std::string> Verdict::details() const {
    const Pace& pace = analysis_.pace();
    std::vector<std::string> lines{fmt::format("Throughput {:.1f} fps. Latency p50 {}, p99 {}.", pace.throughput(),
                                               as_time(pace.latency.p50), as_time(pace.latency.p99))};
    if (const std::size_t left_out = analysis_.frames().size() - pace.busy.count; left_out > 0) {
        lines[0] += fmt::format(" {} warm-up frame{} left out.", left_out, left_out == 1 ? " is" : "s are");
    }
    if (blames_.empty()) explain(longest_, lines);
    std::size_t unexplained = 0;
    for (std::size_t index = 0; index < blames_.size(); ++index) {
        if (index < kMostCauses) explain(blames_[index], lines);
        if (index >= kMostCauses) unexplained += blames_[index].frames.size();
    }
    if (unexplained > 0) lines.push_back(fmt::format("Missed for other causes: {}; --json lists them.", unexplained));
    if (const std::size_t twice = missed_when_processed_twice(analysis_); twice > 0) {
        lines.push_back(fmt::format(
            "The export processed {} of the missed frames twice, so that it can be resumed. Playback does not.",
            twice));
    }
    if (at_source_rate_ && analysis_.dropped_by_output() > 0) {
        lines.emplace_back("The live output dropped pictures, because its encoder or its reader was too slow.");
    } else if (dropped() > 0 && blames_.empty()) {
        lines.emplace_back("Frames were dropped between pictures: the screen may refresh more slowly than the source.");
    }
    if (analysis_.trace().find("lost trace events")) lines.emplace_back("The trace lost events, so times are missing.");
    return lines;
}

Json Verdict::as_json() const {
    const auto describe = [&](const Blame& blame) {
        return Json{{"stage", blame.stage},
                    {"segment", blame.segment + 1},
                    {"stall", blame.stall},
                    {"took_ms", blame.took},
                    {"usual_ms", blame.usual},
                    {"frames", numbers_of(blame.frames)},
                    {"source_frames", source_frames_of(blame.frames)},
                    {"remedies", remedies(blame)}};
    };
    std::vector<std::size_t> missed;
    Json causes = Json::array();
    for (const Blame& blame : blames_) {
        causes.push_back(describe(blame));
        missed.insert(missed.end(), blame.frames.begin(), blame.frames.end());
    }
    std::ranges::sort(missed);
    const std::optional<double> budget = one_budget();
    return {{"held", held() ? Json(*held()) : Json()},
            {"text", headline()},
            {"budget_ms", budget ? Json(*budget) : Json()},
            {"missed_frames", numbers_of(missed)},
            {"dropped_by_playback", analysis_.dropped_by_playback()},
            {"dropped_by_output", analysis_.dropped_by_output()},
            {"causes", causes},
            {"longest_stage", describe(longest_)}};
}

}  // namespace midview
