#include "app/window/ui/timing_page.hpp"

#include <algorithm>

#include "app/window/screen/glfw.hpp"
#include "app/window/ui/widgets.hpp"
#include "core/trace/names.hpp"

namespace midview::ui {
namespace {

// The figures are refreshed after this many seconds. Any faster, they could not be read.
constexpr double kRefreshPeriod = 0.3;
constexpr double kScreenRate = 60;

ImU32 as_imgui_colour(std::uint32_t rgb) {
    return IM_COL32(rgb >> 16, (rgb >> 8) & 255, rgb & 255, 255);
}

/// Returns where a frame's bar begins, as a share of the plot's width. The newest of `count` frames is at the right.
float left_of(std::size_t frame, std::size_t count) {
    return 1 - float(count - frame) / RecentFrames::kFrames;
}

/// Orders the tracks with the GPU's first, because with a GPU that is where a frame's time goes.
int track_order(std::string_view track) {
    return track == kCudaTrack ? 0 : track == kGlTrack ? 1 : track == kCpuTrack ? 2 : 3;
}

void figure_row(const char* label, const std::string& value, const char* help, ImU32 colour = kTextColour) {
    ImGui::BeginGroup();
    text(label, kDimColour);
    ImGui::SameLine();
    right_aligned_text(value, colour);
    ImGui::EndGroup();
    tooltip(help);
}

std::string percentiles(const Distribution& time) {
    return time.count ? fmt::format("p50 {:.2f}   p99 {:.2f} ms", time.p50, time.p99) : "–";
}

}  // namespace

double frame_budget(const SourceInfo& source) {
    return 1000 / (source.still ? kScreenRate : source.rate);
}

TraceSummary RecentFrames::summary() const {
    const std::lock_guard lock(mutex_);
    TraceSummary summary;
    for (const FrameRecord& frame : table_.frames()) {
        if (frame.ended) summary.add(frame);
    }
    return summary;
}

void RecentFrames::record(std::span<const TraceEvent> events) {
    const std::lock_guard lock(mutex_);
    for (const TraceEvent& event : events) {
        if (event.text.starts_with(trace_name::kOpened)) table_.evict_through(event.frame);
        table_.add(event);
    }
    ++revision_;
}

bool TimingPage::outdated() const {
    return glfwGetTime() - refreshed_at_ >= kRefreshPeriod && recent_.revision() != refreshed_revision_;
}

void TimingPage::analyse() {
    if (analysis_ && analysed_revision_ == recent_.revision()) return;
    analysed_revision_ = recent_.revision();
    trace_ = recent_.summary();
    analysis_.emplace(trace_, frame_budget(player_.playback().info()));
}

void TimingPage::refresh() {
    analyse();
    refreshed_revision_ = analysed_revision_;
    refreshed_at_ = glfwGetTime();
    pace_ = analysis_->pace();
    stages_.clear();
    for (const OutlineRow& row : outline_of({&trace_, 1})) {
        const TraceSummary::Series& series = *row.series;
        if (series.track().empty()) continue;
        stages_.push_back(
            {std::string(series.track()), std::string(series.name()), row.depth, distribution_of(series.samples)});
        if (analysis_->is_layer(series)) stages_.back().colour = as_imgui_colour(colours_.of(blamed_name(series)));
    }
    std::ranges::stable_sort(stages_, {}, [](const Stage& stage) { return track_order(stage.track); });
}

void TimingPage::lay_out() {
    plot();
    totals();
    trace_buttons();
    stage_table();
}

void TimingPage::plot() {
    analyse();
    const Box box{ImGui::GetCursorScreenPos(), {ImGui::GetContentRegionAvail().x, em(8)}};
    ImGui::Dummy(box.size);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(box.corner, box.at(1, 1), IM_COL32(16, 18, 22, 255), em(0.25f));
    const std::size_t count = analysis_->frames().size();
    if (count == 0) return;

    const double top = 1.2 * plot_height(*analysis_);  // The caption needs room.
    const auto height_of = [&](double milliseconds) { return float(1 - std::min(milliseconds / top, 1.0)); };
    std::vector<ImU32> colours;
    for (const std::string& layer : analysis_->layers()) colours.push_back(as_imgui_colour(colours_.of(layer)));
    for (std::size_t frame = 0; frame < count; ++frame) {
        const std::vector<float> heights = analysis_->stack(frame);
        double sum = 0;
        for (std::size_t layer = 0; layer < heights.size(); ++layer) {
            if (heights[layer] == 0) continue;
            const float bottom = height_of(sum);
            sum += heights[layer];
            list.AddRectFilled(box.at(left_of(frame, count), height_of(sum)), box.at(left_of(frame + 1, count), bottom),
                               colours[layer]);
        }
    }
    const double budget = frame_budget(player_.playback().info());
    const bool budget_visible = budget < top;
    if (budget_visible) {
        list.AddLine(box.at(0, height_of(budget)), box.at(1, height_of(budget)), IM_COL32_WHITE, em(0.07f));
    }
    plot_marks(box.corner, box.size);
    caption(fmt::format("0 to {:.1f} ms; budget {:.1f} ms{}", top, budget, budget_visible ? "" : " ↑"), box.corner,
            {0, 0}, kDimColour);
}

/// Draws a line at each mark, and gives the plot a tooltip with the figures of the segment under the pointer.
void TimingPage::plot_marks(ImVec2 corner, ImVec2 size) const {
    const Box box{corner, size};
    const std::size_t count = analysis_->frames().size();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    std::string help = fmt::format("The busy time of the last {} frames, by stage. Each upright line marks a change.",
                                   RecentFrames::kFrames);
    for (const Segment& segment : analysis_->segments()) {
        if (segment.label.empty()) continue;
        const ImVec2 foot = box.at(left_of(segment.frames.first, count), 1);
        const ImVec2 head = box.at(left_of(segment.frames.first, count), 0.2f);
        list.AddLine(head, foot, kWarningColour, em(0.07f));
        list.AddTriangleFilled(head, head + ImVec2(em(0.45f), em(0.25f)), head + ImVec2(0, em(0.5f)), kWarningColour);
        if (ImGui::GetMousePos().x < foot.x - em(0.2f)) continue;
        help = fmt::format("{}\n{:.1f} fps; latency {}", segment.short_label(200), segment.pace.throughput(),
                           percentiles(segment.pace.latency));
    }
    tooltip(help);
}

void TimingPage::totals() const {
    const std::int64_t dropped = player_.playback().dropped();
    const bool too_slow = pace_.busy.mean > frame_budget(player_.playback().info());
    figure_row("Throughput", pace_.busy.count ? fmt::format("{:.1f} fps", pace_.throughput()) : "–",
               "Frames for each second of work. Idle time is left out, and frames that overlap share their time",
               too_slow ? kWarningColour : kTextColour);
    figure_row("Latency", percentiles(pace_.latency),
               "From a live frame's capture, or from when a file's frame is taken up, until it is drawn and presented");
    figure_row("Missed frames", fmt::format("{} of {}", pace_.missed, pace_.judged),
               "Frames of the plot that took longer than the budget, except the first after each change",
               pace_.missed > 0 ? kWarningColour : kTextColour);
    figure_row("Dropped frames", std::to_string(dropped), "Frames that were passed over to keep up with the source",
               dropped > 0 ? kWarningColour : kTextColour);
    figure_row("GPU memory", fmt::format("{:.0f} MiB", to_mib(MemoryClaim::total(Memory::gpu))),
               "CUDA buffers and OpenGL textures");
}

void TimingPage::trace_buttons() {
    if (captures_.tracing()) {
        if (toggle_button("Stop the trace", true, -FLT_MIN)) captures_.stop_trace();
        return;
    }
    const float width = equal_width(2);
    if (ImGui::Button("Trace to JSON", {width, 0})) captures_.start_trace(".json");
    tooltip("Record every stage, for Perfetto, chrome://tracing or `midview trace` (T)");
    ImGui::SameLine();
    if (ImGui::Button("Trace to CSV", {width, 0})) captures_.start_trace(".csv");
    tooltip("Record one row a frame, for a spreadsheet or `midview trace`");
}

void TimingPage::stage_table() const {
    if (!ImGui::BeginTable("stages", 3)) return;
    ImGui::TableSetupColumn("stage", ImGuiTableColumnFlags_WidthStretch);
    for (const char* column : {"p50", "p99"}) {
        ImGui::TableSetupColumn(column, ImGuiTableColumnFlags_WidthFixed, em(3.8f));
    }
    std::string_view track;
    for (const Stage& stage : stages_) {
        if (std::exchange(track, stage.track) != stage.track) {
            ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
            ImGui::TableNextColumn();
            text(fmt::format(" {}, ms", track));
            for (const char* column : {"p50", "p99"}) {
                ImGui::TableNextColumn();
                right_aligned_text(column, kDimColour);
            }
        }
        ImGui::TableNextColumn();
        const ImVec2 corner = ImGui::GetCursorScreenPos() + ImVec2(em(0.25f), em(0.2f));
        ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(em(0.65f), em(0.65f)), stage.colour);
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() + em(1.3f + 0.8f * float(stage.depth)));
        const ImU32 colour = stage.depth == 0 ? kTextColour : kDimColour;
        text(stage.name, colour);
        for (const double milliseconds : {stage.time.p50, stage.time.p99}) {
            ImGui::TableNextColumn();
            right_aligned_text(fmt::format("{:.2f}", milliseconds), colour);
        }
    }
    ImGui::EndTable();
}

}  // namespace midview::ui
