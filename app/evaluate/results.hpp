// The results of an evaluation, as a table, JSON, CSV or a chart.
#pragma once

#include "app/evaluate/scores.hpp"

namespace midview {

/// One combination of the varied settings, and how each scene scored with it.
struct Trial {
    std::vector<std::pair<std::string, std::string>> varied;
    Settings settings;
    std::vector<std::pair<std::string, Scores>> scenes{};

    /// Returns a text such as "p2=40 paths=8".
    std::string label() const;
    /// Returns each figure's mean over the scenes that have it.
    Scores means() const;
};

/// Returns the trial with the best views, else the best disparities, else the best stand-in. Only trials that scored
/// the most scenes compete.
const Trial& best_of(const std::vector<Trial>& trials);

/// Prints a line for each scene if there is one trial, and otherwise a line for each trial, with the best one marked.
void print_table(const std::vector<Trial>& trials);
void print_results_as_json(const std::vector<Trial>& trials);
std::string results_as_csv(const std::vector<Trial>& trials);
/// Returns an SVG scatter plot of each trial's quality over its time.
std::string draw_quality_chart(const std::vector<Trial>& trials);

}  // namespace midview
