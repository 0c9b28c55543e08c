#include "app/window/ui/timing_page.hpp"

#include <algorithm>
#include <array>

#include "app/window/screen/glfw.hpp"
#include "app/window/ui/widgets.hpp"

namespace midview::ui {
namespace {

// The figures are refreshed after this many seconds. Any faster, they could not be read.
constexpr double kRefreshPeriod = 0.3;
constexpr double kScreenRate = 60;

constexpr std::array<ImU32, 14> kStageColours = {
    IM_COL32(86, 160, 240, 255),  IM_COL32(245, 160, 70, 255),  IM_COL32(100, 200, 130, 255),
    IM_COL32(235, 105, 115, 255), IM_COL32(175, 135, 235, 255), IM_COL32(235, 210, 90, 255),
    IM_COL32(80, 205, 210, 255),  IM_COL32(240, 140, 200, 255), IM_COL32(175, 140, 105, 255),
    IM_COL32(170, 178, 192, 255), IM_COL32(180, 225, 90, 255),  IM_COL32(95, 100, 230, 255),
    IM_COL32(40, 135, 115, 255),  IM_COL32(190, 70, 150, 255)};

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

bool TimingPage::outdated() const {
    return glfwGetTime() - refreshed_at_ >= kRefreshPeriod && recent_.revision() != revision_;
}

bool TimingPage::is_stacked(const Measure& measure) const {
    const bool on_gpu = measure.track == kCudaTrack || measure.track == kGlTrack;
    return measure.depth == 0 && (player_.device().is_cuda() ? on_gpu : measure.track == kCpuTrack);
}

void TimingPage::refresh() {
    revision_ = recent_.revision();
    refreshed_at_ = glfwGetTime();
    std::vector<Measure> kinds;
    std::vector<std::vector<float>> samples;
    std::vector<float> totals;
    recent_.with_frames([&](const std::deque<FrameRecord>& frames) {
        for (const FrameRecord& frame : frames) {
            if (!frame.ended) continue;
            totals.push_back(float(frame.milliseconds()));
            // A stage that is new goes after the one that ran before it.
            std::size_t place = 0;
            for (const Measure& measure : frame.measures) {
                const auto known = std::ranges::find_if(kinds, [&](const Measure& kind) { return kind.is(measure); });
                if (known == kinds.end()) {
                    kinds.insert(kinds.begin() + std::ptrdiff_t(place), measure);
                    samples.emplace(samples.begin() + std::ptrdiff_t(place));
                } else {
                    place = known - kinds.begin();
                }
                samples[place++].push_back(float(measure.value));
            }
        }
    });

    frame_time_ = distribution_of(std::move(totals));
    stages_.clear();
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        const Measure& kind = kinds[index];
        const Distribution time = distribution_of(std::move(samples[index]));
        if (kind.name == kLatencyCounter) latency_ = time;
        if (kind.track.empty()) continue;
        stages_.push_back({kind.track, kind.name, kind.depth, time});
        if (!is_stacked(kind)) continue;
        const std::size_t number = std::ranges::find(coloured_, kind.name) - coloured_.begin();
        if (number == coloured_.size()) coloured_.push_back(kind.name);
        stages_.back().colour = kStageColours[number % kStageColours.size()];
    }
    std::ranges::stable_sort(stages_, {},
                             [](const Stage& stage) { return std::pair(track_order(stage.track), stage.track); });
}

double TimingPage::budget() const {
    const SourceInfo& info = player_.playback().info();
    return 1000 / (info.still ? kScreenRate : info.rate);
}

void TimingPage::lay_out() {
    plot();
    totals();
    trace_buttons();
    stage_table();
}

void TimingPage::plot() const {
    const Box box{ImGui::GetCursorScreenPos(), {ImGui::GetContentRegionAvail().x, em(8)}};
    ImGui::Dummy(box.size);
    tooltip(fmt::format("The stages of the last {} frames, stacked. The line is the time that a frame may take.",
                        RecentFrames::kFrames));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(box.corner, box.at(1, 1), IM_COL32(16, 18, 22, 255), em(0.25f));

    // If frames take a small part of their budget, the scale fits the stages and leaves out the budget's line.
    const double top =
        1.4 * (budget() < 4 * frame_time_.p50 ? std::max(budget(), frame_time_.p50) : 1.5 * frame_time_.p50);
    if (top <= 0) return;
    const auto height_of = [&](double milliseconds) { return float(1 - std::min(milliseconds / top, 1.0)); };
    recent_.with_frames([&](const std::deque<FrameRecord>& frames) {
        constexpr float kWidth = 1.0f / RecentFrames::kFrames;
        float left = 1 - float(frames.size()) * kWidth;
        for (const FrameRecord& frame : frames) {
            double sum = 0;
            for (const Stage& stage : stages_) {
                const Measure* measure = stage.colour ? frame.find(stage.track, stage.name) : nullptr;
                if (!measure) continue;
                const float bottom = height_of(sum);
                sum += measure->value;
                list.AddRectFilled(box.at(left, height_of(sum)), box.at(left + kWidth, bottom), stage.colour);
            }
            left += kWidth;
        }
    });
    const bool budget_visible = budget() < top;
    if (budget_visible) {
        list.AddLine(box.at(0, height_of(budget())), box.at(1, height_of(budget())), IM_COL32_WHITE, em(0.07f));
    }
    caption(fmt::format("0 to {:.1f} ms; budget {:.1f} ms{}", top, budget(), budget_visible ? "" : " ↑"), box.corner,
            {0, 0}, kDimColour);
}

void TimingPage::totals() const {
    const std::int64_t dropped = player_.playback().dropped();
    figure_row("Frame", percentiles(frame_time_), "From the start of a frame's work to the end of its last GPU stage",
               frame_time_.p99 > budget() ? kWarningColour : kTextColour);
    figure_row("Latency", percentiles(latency_),
               "From a live frame's capture, or from when a file's frame is taken up, until the window presents it");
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
        text(std::string(stage.name), colour);
        for (const double milliseconds : {stage.time.p50, stage.time.p99}) {
            ImGui::TableNextColumn();
            right_aligned_text(fmt::format("{:.2f}", milliseconds), colour);
        }
    }
    ImGui::EndTable();
}

}  // namespace midview::ui
