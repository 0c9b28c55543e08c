#include "app/timing/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/text.hpp"
#include "core/trace/names.hpp"

namespace midview {
namespace {

using Series = TraceSummary::Series;
using Marks = std::vector<std::string>;

/// Changes of one setting that follow each other within this many milliseconds come from a drag of its slider.
constexpr double kDragPause = 250;

std::optional<float> sample(const Series* series, std::size_t frame) {
    return series ? series->at(frame) : std::nullopt;
}

float time_of(const Series* series, std::size_t frame) {
    return std::max(sample(series, frame).value_or(0), 0.0f);
}

void append(Series& series, std::size_t frame, double value) {
    if (!(value > 0)) return;
    series.samples.push_back(float(value));
    series.frames.push_back(std::uint32_t(frame));
}

bool is_on_gpu(const Series& stage) {
    return stage.track() == kCudaTrack || stage.track() == kGlTrack;
}

bool is_encode_wait(const Series& stage) {
    return stage.name() == trace_name::kEncodeWait;
}

/// Returns by how much a running total has risen. The total starts again with each input. Unless `starts_at_zero`,
/// its first value stems from before the trace.
std::int64_t rise_of(const Series* total, bool starts_at_zero) {
    if (!total) return 0;
    double rise = 0;
    float last = starts_at_zero ? 0 : total->samples.front();
    for (const float value : total->samples) rise += std::max(double(value) - std::exchange(last, value), 0.0);
    return std::int64_t(std::min(rise, 1e15));
}

std::string_view key_of(std::string_view mark) {
    return mark.substr(0, mark.find(trace_name::kSetTo));
}

/// Returns whether two frames change the same settings, with no pause between them.
bool is_one_drag(const TraceSummary::Frame& first, double first_ms, const TraceSummary::Frame& second) {
    return first.start_ms && second.start_ms && *second.start_ms - *first.start_ms - first_ms < kDragPause &&
           !first.marks.empty() && key_of(first.marks[0]) != first.marks[0] &&
           std::ranges::equal(first.marks, second.marks, {}, key_of, key_of);
}

/// Returns the index after the frame that waited for the encoder to open, or 0 if none did. The encoder opens during
/// its first call, on its own thread, and the frames wait for it only once its queue is full. Only the first
/// quarter of a trace is searched, so that a short one keeps enough frames to judge.
std::size_t end_of_encoder_start(const TraceSummary& trace) {
    const Series* calls = trace.find(stage_label(trace_name::kEncode, trace_name::kEncode));
    const Series* waits = trace.find(stage_label(kCpuTrack, trace_name::kEncodeWait));
    if (!calls || calls->samples.size() < 2) return 0;
    for (std::size_t frame = calls->frames[0]; frame <= calls->frames[1] && frame < trace.frames().size() / 4;
         ++frame) {
        if (time_of(waits, frame) > calls->samples[0] / 4) return frame + 1;
    }
    return 0;
}

Pace pace_of(const std::vector<TimedFrame>& frames, std::span<const Segment> segments) {
    Pace pace;
    std::vector<float> busy, latency;
    for (const Segment& segment : segments) {
        for (std::size_t index = segment.frames.first + segment.warm_up; index < segment.frames.end; ++index) {
            busy.push_back(frames[index].busy);
            latency.push_back(frames[index].latency);
            pace.judged += frames[index].judged;
            pace.missed += frames[index].missed();
        }
    }
    pace.busy = distribution_of(std::move(busy));
    pace.latency = distribution_of(std::move(latency));
    return pace;
}

}  // namespace

std::string Segment::short_label(std::size_t letters) const {
    const std::string whole = printable(label), start = fmt::format("{:.{}}", whole, letters);
    return start == whole ? whole : start.substr(0, start.rfind("; ")) + "...";
}

std::string blamed_name(const Series& stage) {
    if (is_encode_wait(stage)) return trace_name::kEncode;
    return stage.track().empty() ? stage.label : fmt::format("{}/{}", stage.track(), stage.name());
}

/// Finds the stages to blame within one segment.
class TraceAnalysis::Accuser {
public:
    Accuser(const TraceAnalysis& analysis, const Segment& segment) : analysis_(analysis), segment_(segment) {}

    /// Returns a stage's median time, in which a frame without that stage counts as 0.
    double usual(const Series* stage) {
        const auto [place, is_new] = usual_.try_emplace(stage);
        if (is_new) {
            std::vector<float> times;
            for (std::size_t frame = segment_.frames.first + segment_.warm_up; frame < segment_.frames.end; ++frame)
                times.push_back(time_of(stage, frame));
            place->second = distribution_of(std::move(times)).p50;
        }
        return place->second;
    }

    /// Returns the stage whose unusual length explains why the frame missed its budget, or null if none does.
    const Series* stalled_in(std::size_t frame) {
        // A stall also shows in whatever waits for the stalled stage: on the CPU, on another stream, or in OpenGL. Of
        // the stages that show nearly all of it, the first on the GPU is taken for its origin.
        constexpr double kNearlyAll = 0.7;
        const auto above_usual = [&](const Series* stage) { return time_of(stage, frame) - usual(stage); };
        // A stage that only overlaps less than usual has not stalled.
        const auto excess = [&](const Series* stage) {
            return std::min(above_usual(stage), above_usual(recorded(stage)));
        };
        const double most = excess(std::ranges::max(analysis_.outermost_, {}, excess));
        const TimedFrame& timed = analysis_.frames_[frame];
        if (!(most > 0) || most < std::max((timed.busy - timed.budget) / 2.0, timed.budget / 20.0)) return nullptr;
        const Series* stage = *std::ranges::find_if(
            analysis_.outermost_, [&](const Series* each) { return excess(each) >= kNearlyAll * most; });
        return excess(stage) > usual(stage) / 4 ? innermost(stage, excess) : nullptr;
    }

    /// Returns the stage that adds the most to the usual frame.
    const Series* longest() {
        // The CPU's stages include their waits for a GPU that is busy for most of the frame.
        constexpr double kMostOfTheFrame = 0.7;
        const auto time = [&](const Series* stage) { return usual(stage); };
        double gpu = 0;
        for (const Series* stage : analysis_.outermost_) gpu += is_on_gpu(*stage) ? usual(stage) : 0;
        const bool gpu_limits = gpu > kMostOfTheFrame * segment_.pace.busy.p50;
        const auto weight = [&](const Series* stage) {
            const bool may_wait_for_gpu =
                !is_on_gpu(*stage) && !is_encode_wait(*stage) && stage != &analysis_.decode_wait_;
            return gpu_limits && may_wait_for_gpu ? 0 : usual(stage);
        };
        return innermost(std::ranges::max(analysis_.outermost_, {}, weight), time);
    }

private:
    /// Returns a stage's times as the trace records them, with any overlap.
    const Series* recorded(const Series* stage) const {
        return is_on_gpu(*stage) ? analysis_.trace_.find(stage->label) : stage;
    }

    /// Descends into nested stages for as long as one of them holds more than half of the amount.
    template <class Amount>
    const Series* innermost(const Series* stage, Amount amount) {
        for (const Series& inner : analysis_.trace_.series()) {
            if (inner.parent == stage->label && amount(&inner) > amount(stage) / 2) return innermost(&inner, amount);
        }
        return recorded(stage);
    }

    const TraceAnalysis& analysis_;
    const Segment& segment_;
    std::map<const Series*, double> usual_;
};

TraceAnalysis::TraceAnalysis(const TraceSummary& trace, std::optional<double> budget) : trace_(trace) {
    time_frames(budget);
    choose_stages();
    split_at_marks();
    const std::size_t started = end_of_encoder_start(trace);
    for (Segment& segment : segments_) {
        const auto [first, end] = segment.frames;
        segment.warm_up = std::min(std::max(first + 1, started), end - 1) - first;
        for (std::size_t index = first + segment.warm_up; index < segment.frames.end; ++index)
            frames_[index].judged = frames_[index].budget > 0;
        segment.pace = pace_of(frames_, {&segment, 1});
    }
    pace_ = pace_of(frames_, segments_);
}

void TraceAnalysis::time_frames(std::optional<double> budget) {
    const Series* lengths = trace_.find(kFrameTimeLabel);
    const Series* budgets = trace_.find(trace_name::kBudget);
    const Series* latencies = trace_.find(trace_name::kLatency);
    const Series* decode_waits = trace_.find(trace_name::kDecodeWait);
    const Series* pacing_waits = trace_.find(stage_label(kCpuTrack, trace_name::kPacingWait));
    constexpr double kLongAgo = std::numeric_limits<float>::lowest();
    double last_start = kLongAgo, last_end = kLongAgo;
    float recorded_budget = 0;
    for (std::size_t index = 0; index < trace_.frames().size(); ++index) {
        const double waited = time_of(decode_waits, index), length = time_of(lengths, index);
        const double start = trace_.frames()[index].start_ms.value_or(std::max(last_end, 0.0) + waited);
        if (start < std::exchange(last_start, start)) last_end = kLongAgo;  // A CSV file may hold several runs.
        const double from = std::max(start - waited, last_end);
        const double early = time_of(pacing_waits, index);
        append(decode_wait_, index, start - from);
        recorded_budget = sample(budgets, index).value_or(recorded_budget);
        // A window may present a frame before the GPU has finished it.
        frames_.push_back({.busy = float(std::clamp(start + length - from - early, 0.0, -kLongAgo)),
                           .latency = std::max(float(length - early), time_of(latencies, index)),
                           .budget = float(budget.value_or(recorded_budget))});
        last_end = std::max(last_end, start + length);
    }
}

void TraceAnalysis::choose_stages() {
    const std::vector<OutlineRow> outline = outline_of({&trace_, 1});
    for (const std::string_view track : {kCudaTrack, kGlTrack, kCpuTrack}) {
        for (const OutlineRow& row : outline) {
            if (row.depth == 0 && row.series->track() == track && row.series->name() != trace_name::kPacingWait)
                outermost_.push_back(without_overlap(*row.series));
        }
    }
    if (!decode_wait_.samples.empty()) layers_.push_back(&decode_wait_);
    // The CPU's stages come in the order in which they ran. One that only queues work gives way to the GPU's stage.
    const auto add_layer = [&](const Series* stage) {
        if (!is_layer(*stage)) layers_.push_back(stage);
    };
    for (const Series* stage : outermost_) {
        if (is_on_gpu(*stage)) continue;
        add_layer(*std::ranges::find(outermost_, stage->name(), &Series::name));
    }
    for (const Series* stage : outermost_) {
        if (is_on_gpu(*stage)) add_layer(stage);
    }
    for (std::size_t index = 0; index < frames_.size(); ++index) {
        double cpu = time_of(&decode_wait_, index), layers = 0;
        for (const Series* stage : outermost_) cpu += is_on_gpu(*stage) ? 0 : time_of(stage, index);
        for (const Series* layer : layers_) layers += time_of(layer, index);
        append(outside_, index, frames_[index].busy - std::max(cpu, layers));
    }
    outermost_.insert(outermost_.end(), {&decode_wait_, &outside_});
}

const Series* TraceAnalysis::without_overlap(const Series& stage) {
    const Series* overlap = trace_.find(stage_label(trace_name::kOverlapTrack, stage.name()));
    if (!overlap || stage.track() != kCudaTrack) return &stage;
    Series& rest = shortened_.emplace_back(stage);
    for (std::size_t index = 0; index < rest.samples.size(); ++index)
        rest.samples[index] -= time_of(overlap, rest.frames[index]);
    return &rest;
}

void TraceAnalysis::split_at_marks() {
    const std::vector<TraceSummary::Frame>& frames = trace_.frames();
    std::vector<std::size_t> starts;
    for (std::size_t index = 0; index < frames.size(); ++index) {
        if (index == 0 || !frames[index].marks.empty()) starts.push_back(index);
    }
    // A trace that starts during a frame holds the end of that frame before its first marks.
    if (starts.size() > 1 && starts[1] == 1 && frames[0].marks.empty() && frames[0].start_ms.value_or(1) <= 0)
        starts.erase(starts.begin());
    // The values that a slider passes through share a segment. The value at which it stops begins one of its own.
    const auto is_passed = [&](std::size_t at) {
        return at + 1 < starts.size() &&
               is_one_drag(frames[starts[at]], frames_[starts[at]].latency, frames[starts[at + 1]]);
    };
    for (std::size_t at = 0; at < starts.size(); ++at) {
        const std::size_t first = starts[at];
        while (is_passed(at) && is_passed(at + 1)) ++at;
        const Marks& marks = frames[first].marks;
        std::string label = fmt::to_string(fmt::join(marks, "; "));
        if (starts[at] != first) label = fmt::format("dragging {}", key_of(marks[0]));
        segments_.push_back({{segments_.empty() ? 0 : first, at + 1 < starts.size() ? starts[at + 1] : frames.size()},
                             std::move(label)});
    }
}

std::int64_t TraceAnalysis::dropped_by_playback() const {
    return rise_of(trace_.find(trace_name::kDropped), false);
}

std::int64_t TraceAnalysis::dropped_by_output() const {
    return rise_of(trace_.find(trace_name::kDroppedByOutput), true);
}

std::vector<Blame> TraceAnalysis::blames() const {
    std::vector<Blame> blames;
    for (std::size_t number = 0; number < segments_.size(); ++number) {
        const Segment& segment = segments_[number];
        if (segment.pace.missed == 0) continue;
        Accuser accuser(*this, segment);
        const Series* longest = accuser.longest();
        std::map<std::pair<const Series*, bool>, std::vector<std::size_t>> frames_by_cause;
        for (std::size_t frame = segment.frames.first; frame < segment.frames.end; ++frame) {
            if (!frames_[frame].missed()) continue;
            // If the usual frame misses the budget too, the longest stage is the cause of all but the far slower ones.
            const double usual = segment.pace.busy.p50;
            const bool as_usual = usual > frames_[frame].budget && frames_[frame].busy < 2 * usual;
            const Series* stalled = as_usual ? nullptr : accuser.stalled_in(frame);
            frames_by_cause[{stalled ? stalled : longest, stalled != nullptr}].push_back(frame);
        }
        for (auto& [cause, frames] : frames_by_cause) {
            const auto [stage, stall] = cause;
            std::vector<float> times;
            for (const std::size_t frame : frames) times.push_back(time_of(stage, frame));
            blames.push_back({number, blamed_name(*stage), stall, distribution_of(std::move(times)).p50,
                              accuser.usual(stage), std::move(frames)});
        }
    }
    std::ranges::sort(blames, {},
                      [](const Blame& blame) { return std::pair(-std::ssize(blame.frames), blame.frames.front()); });
    return blames;
}

Blame TraceAnalysis::longest_stage(std::size_t segment) const {
    Accuser accuser(*this, segments_[segment]);
    const Series* stage = accuser.longest();
    return {segment, blamed_name(*stage), false, accuser.usual(stage), accuser.usual(stage)};
}

std::vector<std::string> TraceAnalysis::layers() const {
    std::vector<std::string> names;
    for (const Series* layer : layers_) names.push_back(blamed_name(*layer));
    names.emplace_back(kOutsideStages);
    return names;
}

bool TraceAnalysis::is_layer(const Series& stage) const {
    return std::ranges::count(layers_, stage.label, &Series::label) > 0;
}

std::vector<float> TraceAnalysis::stack(std::size_t frame) const {
    std::vector<float> heights;
    for (const Series* layer : layers_) heights.push_back(time_of(layer, frame));
    const double busy = frames_[frame].busy, sum = std::accumulate(heights.begin(), heights.end(), 0.0);
    if (sum > busy) {
        for (float& height : heights) height = float(height * busy / sum);
    }
    heights.push_back(float(std::max(busy - sum, 0.0)));
    return heights;
}

}  // namespace midview
