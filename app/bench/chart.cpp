// Draws benchmark results as an SVG bar chart.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/bench/bench.hpp"
#include "app/svg.hpp"

namespace midview {
namespace {

constexpr int kColumns = 2;
constexpr int kLine = 20;
constexpr int kMargin = 20;
constexpr int kLabelWidth = 140;
constexpr int kLongestBar = 220;
constexpr int kPanelWidth = kLabelWidth + kLongestBar + 80;

struct Panel {
    std::string title;
    std::vector<std::pair<std::string, double>> bars;
};

/// Groups the results into panels, in the order in which the groups first appear.
std::vector<Panel> group(const std::vector<BenchResult>& results) {
    std::vector<Panel> panels;
    for (const BenchResult& result : results) {
        const std::size_t slash = result.name.find('/');
        const std::string title = slash == std::string::npos ? "" : result.name.substr(0, slash);
        auto panel = std::ranges::find(panels, title, &Panel::title);
        if (panel == panels.end()) panel = panels.insert(panel, {title, {}});
        panel->bars.emplace_back(result.name.substr(slash + 1), result.median_ms);
    }
    return panels;
}

/// Returns one panel's SVG elements. `y` is the baseline of its title.
std::string draw_panel(const Panel& panel, int x, int y) {
    double longest = 1e-9;
    for (const auto& bar : panel.bars) longest = std::max(longest, bar.second);
    std::string svg = svg_text(x, y, panel.title, " font-weight=\"bold\"");
    for (const auto& [label, milliseconds] : panel.bars) {
        y += kLine;
        const double length = std::max(kLongestBar * milliseconds / longest, 1.0);
        svg += svg_text(x + kLabelWidth - 8, y, label, " text-anchor=\"end\"");
        svg += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{:.1f}\" height=\"14\" fill=\"#3b78c3\"/>\n",
                           x + kLabelWidth, y - 11, length);
        svg += svg_text(x + kLabelWidth + length + 6, y, fmt::format("{:.3f}", milliseconds));
    }
    return svg;
}

}  // namespace

std::string draw_chart(const std::vector<BenchResult>& results) {
    std::string heading = "Median milliseconds; each panel has its own scale.";
    std::set<std::string> devices;
    for (const BenchResult& result : results) {
        if (devices.insert(result.device).second) heading += " " + result.device + ".";
    }
    std::string body = svg_text(kMargin, kMargin + kLine / 2.0, heading);
    const std::vector<Panel> panels = group(results);
    int top = kMargin + 2 * kLine;
    int bottom = top;
    for (int i = 0; i < int(panels.size()); ++i) {
        if (i % kColumns == 0) top = bottom;
        body += draw_panel(panels[i], kMargin + i % kColumns * kPanelWidth, top);
        bottom = std::max(bottom, top + int(panels[i].bars.size() + 2) * kLine);
    }
    return svg_document({2 * kMargin + kColumns * kPanelWidth, bottom - kLine}, body);
}

}  // namespace midview
