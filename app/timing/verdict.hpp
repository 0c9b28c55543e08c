// Says whether a traced run held its frame rate and, if not, why.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "app/timing/analysis.hpp"

namespace midview {

class Verdict {
public:
    /// The analysis must outlive the verdict. Dropped frames count against the run only if `at_source_rate`, since they
    /// say nothing of any other budget. `allowed_percent` of the frames may miss.
    Verdict(const TraceAnalysis& analysis, bool at_source_rate, double allowed_percent);

    /// Returns nothing if the frames have no budget.
    std::optional<bool> held() const;
    /// Returns one sentence, such as "did not hold 30 fps (33.3 ms a frame): 3 of 299 frames missed it".
    std::string headline() const;
    /// Returns the lines that follow the headline: the figures, and each cause with its frames and remedies.
    std::vector<std::string> details() const;
    nlohmann::ordered_json as_json() const;

private:
    std::int64_t dropped() const;
    /// Returns the budget, or nothing if there is none or it changes.
    std::optional<double> one_budget() const;
    std::vector<std::string> remedies(const Blame& blame) const;
    std::vector<std::int64_t> numbers_of(const std::vector<std::size_t>& frames) const;
    /// Returns nothing unless each of the frames has a source frame.
    std::vector<std::int64_t> source_frames_of(const std::vector<std::size_t>& frames) const;
    void explain(const Blame& blame, std::vector<std::string>& lines) const;

    const TraceAnalysis& analysis_;
    bool at_source_rate_;
    double allowed_percent_;
    std::vector<Blame> blames_;
    Blame longest_;  ///< The longest stage of the segment with the most frames.
};

}  // namespace midview
