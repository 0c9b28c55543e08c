#include "app/evaluate/results.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "app/svg.hpp"
#include "core/csv.hpp"

namespace midview {
namespace {

/// The figure that ranks the trials.
struct Quality {
    const char* key;
    const char* name;
    int sign;  ///< 1 if more is better.
};

Quality quality_of(const std::vector<Trial>& trials) {
    constexpr Quality kChoices[] = {{"psnr_db", "PSNR of the views, dB", 1},
                                    {"bad2_percent", "disparities off by more than 2, %", -1},
                                    {"redrawn_psnr_db", "PSNR of each eye redrawn from the other (a stand-in), dB", 1}};
    return *std::find_if(std::begin(kChoices), std::end(kChoices) - 1, [&](const Quality& quality) {
        return std::ranges::any_of(trials, [&](const Trial& trial) { return trial.means().contains(quality.key); });
    });
}

using Rows = std::vector<std::pair<std::string, Scores>>;

void print_rows(const char* title, const Rows& rows) {
    std::size_t label_width = std::string_view(title).size();
    for (const auto& [label, scores] : rows) label_width = std::max(label_width, label.size());
    std::vector<std::string> lines{fmt::format("{:<{}}", title, label_width)};
    for (const auto& [label, scores] : rows) lines.push_back(fmt::format("{:<{}}", label, label_width));
    for (const auto& [key, heading, decimals] : kFigures) {
        if (!heading || std::ranges::none_of(rows, [key = key](const auto& row) { return row.second.contains(key); }))
            continue;
        const std::size_t width = std::max<std::size_t>(std::string_view(heading).size(), 7) + 2;
        lines[0] += fmt::format("{:>{}}", heading, width);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const auto found = rows[row].second.find(key);
            lines[row + 1] += fmt::format(
                "{:>{}}", found == rows[row].second.end() ? "-" : fmt::format("{:.{}f}", found->second, decimals),
                width);
        }
    }
    for (const std::string& line : lines) print_line("{}", line);
    if (std::ranges::any_of(rows, [](const auto& row) { return row.second.contains("redrawn_psnr_db"); })) {
        print_line(
            "The stand-in is how well each eye is redrawn from the other. It is no truth: it rewards wrong depth that "
            "fits the colours.");
    }
}

/// An axis of the chart, which maps values to pixels.
struct Axis {
    Axis(const std::vector<double>& values, double first_pixel, double last_pixel)
        : first(first_pixel), last(last_pixel) {
        const auto [least, most] = std::ranges::minmax(values);
        const double room = std::max((most - least) / 8, 0.01 * std::abs(most) + 0.01);
        low = least - room;
        high = most + room;
    }

    double pixel(double value) const { return std::lerp(first, last, (value - low) / (high - low)); }

    double first, last, low = 0, high = 0;
};

}  // namespace

std::string Trial::label() const {
    std::string text;
    for (const auto& [key, value] : varied) text += fmt::format("{}{}={}", text.empty() ? "" : " ", key, value);
    return text;
}

Scores Trial::means() const {
    Scores sums, counts;
    for (const auto& [name, scores] : scenes) {
        for (const auto& [key, value] : scores) sums[key] += value, ++counts[key];
    }
    for (auto& [key, sum] : sums) sum /= counts[key];
    return sums;
}

const Trial& best_of(const std::vector<Trial>& trials) {
    const Quality quality = quality_of(trials);
    return *std::ranges::max_element(trials, {}, [&](const Trial& trial) {
        Scores means = trial.means();
        return std::pair(trial.scenes.size(),
                         means.contains(quality.key) ? quality.sign * means[quality.key] : -INFINITY);
    });
}

void print_table(const std::vector<Trial>& trials) {
    if (trials.size() == 1) {
        Rows rows = trials[0].scenes;
        if (rows.size() > 1) rows.emplace_back("mean", trials[0].means());
        return print_rows("scene", rows);
    }
    Rows rows;
    const Trial& best = best_of(trials);
    for (const Trial& trial : trials) rows.emplace_back((&trial == &best ? "* " : "  ") + trial.label(), trial.means());
    print_rows("  settings", rows);
    print_line("* is the best by {}, over {} scene{}.", quality_of(trials).name, best.scenes.size(),
               best.scenes.size() == 1 ? "" : "s");
}

void print_results_as_json(const std::vector<Trial>& trials) {
    using Json = nlohmann::ordered_json;
    Json rows = Json::array();
    for (const Trial& trial : trials) {
        Json settings{{"preset", name_of(trial.settings.preset)}};
        for (const auto& [key, value] : trial.varied) settings[key] = value;
        for (const auto& [name, scores] : trial.scenes) {
            Json& row = rows.emplace_back(Json{{"scene", name}, {"settings", settings}});
            for (const Figure& figure : kFigures)
                row[figure.key] = scores.contains(figure.key) ? Json(scores.at(figure.key)) : Json();
        }
    }
    print_json(rows);
}

std::string results_as_csv(const std::vector<Trial>& trials) {
    std::string text = "scene,settings";
    for (const Figure& figure : kFigures) text += fmt::format(",{}", figure.key);
    for (const Trial& trial : trials) {
        for (const auto& [name, scores] : trial.scenes) {
            text += fmt::format("\n{},{}", csv_text_cell(name), csv_text_cell(trial.label()));
            for (const Figure& figure : kFigures)
                text += scores.contains(figure.key) ? fmt::format(",{:.4f}", scores.at(figure.key)) : ",";
        }
    }
    return text + "\n";
}

std::string draw_quality_chart(const std::vector<Trial>& trials) {
    constexpr int kWidth = 760, kHeight = 460, kLeft = 70, kRight = kWidth - 150, kTop = 40, kBottom = kHeight - 50,
                  kTicks = 4;
    const Quality quality = quality_of(trials);
    std::vector<const Trial*> shown;
    std::vector<double> times, values;
    for (const Trial& trial : trials) {
        Scores means = trial.means();
        if (!means.contains(quality.key)) continue;
        shown.push_back(&trial);
        times.push_back(means["ms"]);
        values.push_back(means[quality.key]);
    }
    std::string body = svg_text(kLeft, kTop - 16, quality.name) +
                       svg_text(kRight, kHeight - 12, "milliseconds a frame", R"( text-anchor="end")");
    if (shown.empty()) return svg_document({kWidth, kHeight}, body);

    const Axis across(times, kLeft, kRight), up(values, kBottom, kTop);
    for (int tick = 0; tick <= kTicks; ++tick) {
        const double time = std::lerp(across.low, across.high, double(tick) / kTicks),
                     value = std::lerp(up.low, up.high, double(tick) / kTicks);
        body += fmt::format("<path d=\"M{0:.0f} {2}V{3}M{4} {1:.0f}H{5}\" stroke=\"#ddd\"/>\n", across.pixel(time),
                            up.pixel(value), kTop, kBottom, kLeft, kRight);
        body += svg_text(across.pixel(time), kBottom + 18, fmt::format("{:.4g}", time), R"( text-anchor="middle")");
        body += svg_text(kLeft - 8, up.pixel(value) + 4, fmt::format("{:.2f}", value), R"( text-anchor="end")");
    }
    for (std::size_t n = 0; n < shown.size(); ++n) {
        const double x = across.pixel(times[n]), y = up.pixel(values[n]);
        body += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"5\" fill=\"{}\"/>\n", x, y,
                            shown[n] == &best_of(trials) ? "#d9622b" : "#3b78c3");
        body += svg_text(x + 8, y + 4, shown[n]->label());
    }
    return svg_document({kWidth, kHeight}, body);
}

}  // namespace midview
