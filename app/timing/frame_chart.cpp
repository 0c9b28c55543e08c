#include "app/timing/frame_chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "app/svg.hpp"

namespace midview {
namespace {

constexpr std::array<std::uint32_t, 20> kPalette = {
    0x56A0F0, 0xF5A046, 0x64C882, 0xAF87EB, 0xEBD25A, 0x50CDD2, 0xF08CC8, 0xAF8C69, 0xB4E15A, 0x5F64E6,
    0x288773, 0xBE4696, 0x2F6F9F, 0xFFC8A0, 0x7D8C28, 0xBEDCFA, 0x6E469B, 0xB46414, 0xB4F0D2, 0xEB6973};
constexpr std::uint32_t kGrey = 0xAAB2C0;

constexpr int kWidth = 1100, kLeft = 60, kRight = kWidth - 190, kPlotHeight = 280, kLine = 17;
/// A longer trace shares each bar among several frames, and shows the slowest of them.
constexpr std::size_t kMostBars = kRight - kLeft;
constexpr std::size_t kMostListedSegments = 20;

/// Returns 1, 2 or 5 times a power of ten, such that about `count` steps fill the range.
double tick_step(double range, int count) {
    const double power = std::pow(10, std::floor(std::log10(range / count)));
    const double factor = range / count / power;
    return power * (factor > 5 ? 10 : factor > 2 ? 5 : factor > 1 ? 2 : 1);
}

/// Draws one run, from `y` downwards.
class Plot {
public:
    Plot(const ChartedRun& run, double most, int y, LayerColours& colours)
        : analysis_(*run.analysis), most_(most), top_(y + 56), bottom_(top_ + kPlotHeight), end_(bottom_ + 40) {
        svg_ = svg_text(kLeft, y + 24, fmt::format("{:.140}", run.title), R"( font-size="14" font-weight="bold")");
        const std::vector<std::string> layers = analysis_.layers();
        std::vector<std::uint32_t> fills;
        for (const std::string& layer : layers) fills.push_back(colours.of(layer));
        axes();
        bars(fills);
        marks();
        legend(layers, fills);
    }

    const std::string& svg() const { return svg_; }
    int end() const { return end_; }

private:
    std::size_t count() const { return analysis_.frames().size(); }
    /// A bar is no wider than a twentieth of the plot.
    double x_of(std::size_t frame) const {
        return std::lerp(kLeft, kRight, double(frame) / double(std::max<std::size_t>(count(), 20)));
    }
    double y_of(double milliseconds) const { return std::lerp(bottom_, top_, std::min(milliseconds / most_, 1.0)); }

    void axes() {
        const double step = tick_step(most_, 7);
        for (int tick = 0; tick * step <= most_; ++tick) {
            const double y = y_of(tick * step);
            svg_ += fmt::format("<path d=\"M{} {:.1f}H{}\" stroke=\"#ddd\"/>\n", kLeft, y, kRight);
            svg_ += svg_text(kLeft - 8, y + 4, fmt::format("{:g}", tick * step), R"( text-anchor="end")");
        }
        svg_ += svg_text(kLeft - 8, top_ - 12, "busy ms", R"( text-anchor="end")");
        const auto every = std::int64_t(tick_step(std::max(double(count()), 20.0), 10));
        for (std::size_t frame = 0; frame < count(); ++frame) {
            const std::int64_t number = analysis_.trace().frames()[frame].number;
            if ((std::int64_t(frame) + analysis_.trace().frames()[0].number) % every != 0) continue;
            svg_ += svg_text((x_of(frame) + x_of(frame + 1)) / 2, bottom_ + 24, std::to_string(number),
                             R"( text-anchor="middle")");
        }
        svg_ += svg_text(kLeft - 8, bottom_ + 24, "frame", R"( text-anchor="end")");
    }

    void bars(const std::vector<std::uint32_t>& fills) {
        const std::vector<TimedFrame>& frames = analysis_.frames();
        const std::size_t share = (count() + kMostBars - 1) / kMostBars;
        const auto box = [](double left, double right, double top, double bottom) {
            return fmt::format("M{:.2f} {:.1f}H{:.2f}V{:.1f}H{:.2f}z", left, top, right, bottom, left);
        };
        std::vector<std::string> paths(fills.size());
        std::string missed, budget, latency;
        for (std::size_t first = 0; first < count(); first += share) {
            const std::span<const TimedFrame> shared =
                std::span(frames).subspan(first, std::min(share, count() - first));
            const TimedFrame& frame = *std::ranges::max_element(shared, {}, &TimedFrame::busy);
            const double left = x_of(first), right = x_of(first + shared.size());
            double sum = 0;
            const std::vector<float> heights = analysis_.stack(&frame - frames.data());
            for (std::size_t layer = 0; layer < heights.size(); ++layer) {
                const double below = y_of(sum), above = y_of(sum += heights[layer]);
                if (below - above > 0.05) paths[layer] += box(left, right, above, below);
            }
            if (std::ranges::any_of(shared, &TimedFrame::missed))
                missed += box(left, std::max(right, left + 2), bottom_ + 3, bottom_ + 9);
            if (frame.budget > 0 && frame.budget < most_)
                budget += fmt::format("M{:.2f} {:.1f}H{:.2f}", left, y_of(frame.budget), right);
            latency += fmt::format("{}{:.2f} {:.1f}H{:.2f}", first ? 'L' : 'M', left, y_of(frame.latency), right);
        }
        for (std::size_t layer = 0; layer < paths.size(); ++layer)
            svg_ += fmt::format("<path d=\"{}\" fill=\"#{:06x}\"/>\n", paths[layer], fills[layer]);
        svg_ += fmt::format("<path d=\"{}\" {}/>\n<path d=\"{}\" {}/>\n<path d=\"{}\" {}/>\n", missed, kMissedStyle,
                            latency, kLatencyStyle, budget, kBudgetStyle);
    }

    void marks() {
        const std::vector<Segment>& segments = analysis_.segments();
        double free_from = 0;
        for (std::size_t index = 0; index < segments.size(); ++index) {
            const double x = x_of(segments[index].frames.first);
            if (index < kMostListedSegments && !segments[index].label.empty()) {
                svg_ += svg_text(kLeft, (end_ += kLine) - 10,
                                 fmt::format("{}: {}", index + 1, segments[index].short_label(130)));
            }
            if (segments.size() == 1 || x < free_from - 15) continue;
            svg_ += fmt::format("<path d=\"M{:.1f} {}V{}\" stroke=\"#222\" stroke-dasharray=\"3 3\"/>\n", x, top_ - 16,
                                bottom_);
            if (x < free_from) continue;
            svg_ += svg_text(x + 3, top_ - 6, std::to_string(index + 1));
            free_from = x + 18;
        }
    }

    void legend(const std::vector<std::string>& layers, const std::vector<std::uint32_t>& fills) {
        int y = top_;
        const auto entry = [&](const char* shape, const std::string& style, const std::string& name) {
            svg_ += fmt::format("<path d=\"M{} {}{}\" {}/>\n", kRight + 16, y, shape, style);
            svg_ += svg_text(kRight + 34, y + 10, fmt::format("{:.24}", name));
            y += kLine;
        };
        const float budget = analysis_.frames().back().budget;
        if (budget > 0) {
            entry("m0 6h12", kBudgetStyle, budget < most_ ? "budget" : "budget (above the plot)");
            entry("m0 3h12v6h-12z", kMissedStyle, "missed");
        }
        entry("m0 6h12", kLatencyStyle, "latency");
        for (std::size_t layer = layers.size(); layer-- > 0;)
            entry("h12v12h-12z", fmt::format("fill=\"#{:06x}\"", fills[layer]), layers[layer]);
        end_ = std::max(end_, y);
    }

    static constexpr const char* kMissedStyle = R"(fill="#d22")";
    static constexpr const char* kBudgetStyle = R"(fill="none" stroke="#d22" stroke-width="1.5")";
    static constexpr const char* kLatencyStyle = R"(fill="none" stroke="#222" stroke-width="0.7")";

    const TraceAnalysis& analysis_;
    double most_;
    int top_, bottom_, end_;
    std::string svg_;
};

}  // namespace

std::uint32_t LayerColours::of(std::string_view layer) {
    if (layer == kOutsideStages) return kGrey;
    const std::string_view name = layer.substr(layer.find('/') + 1);
    const std::size_t number = std::ranges::find(names_, name) - names_.begin();
    if (number == names_.size()) names_.emplace_back(name);
    return kPalette[number % kPalette.size()];
}

double plot_height(const TraceAnalysis& analysis) {
    double usual = 0;
    for (const Segment& segment : analysis.segments()) {
        if (segment.frames.size() > 1 || analysis.segments().size() == analysis.frames().size())
            usual = std::max({usual, segment.pace.busy.p50, segment.pace.latency.p50});
    }
    const double slowest = analysis.pace().busy.max;
    const double budget = analysis.frames().empty() ? 0 : analysis.frames().back().budget;
    const double shown_budget = budget < 4 * std::max(usual, slowest) ? budget : 0;
    const double level = std::max(usual, shown_budget);
    return std::max(1.2 * std::clamp(slowest, level, std::max(3 * usual, level)), 1e-3);
}

std::string draw_frame_chart(const std::vector<ChartedRun>& runs) {
    double most = 0;
    for (const ChartedRun& run : runs) most = std::max(most, plot_height(*run.analysis));
    LayerColours colours;
    std::string body;
    int y = 0;
    for (const ChartedRun& run : runs) {
        const Plot plot(run, most, y, colours);
        body += plot.svg();
        y = plot.end();
    }
    return svg_document({kWidth, y + 8}, body);
}

}  // namespace midview
