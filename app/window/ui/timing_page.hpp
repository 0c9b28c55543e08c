// Where the latest frames' time went.
#pragma once

#include <imgui.h>

#include "app/window/viewer.hpp"

namespace midview::ui {

class TimingPage {
public:
    explicit TimingPage(Viewer& viewer) : viewer_(viewer) {}

    void lay_out();
    /// Whether frames have come since the figures were made, and it is time to make them again.
    bool outdated() const;
    void refresh();
    const Distribution& frame_time() const { return frame_time_; }

private:
    struct Stage {
        std::string_view track;
        std::string_view name;
        int depth = 0;
        Distribution time;
        ImU32 colour = 0;  ///< In the plot; 0 if it is not stacked there.
    };

    bool is_stacked(const Measure& measure) const;
    double budget() const;
    void plot() const;
    void totals() const;
    void stage_table() const;
    void trace_buttons();

    Viewer& viewer_;
    std::uint64_t revision_ = 0;
    double refreshed_at_ = 0;
    Distribution frame_time_;
    Distribution latency_;
    std::vector<Stage> stages_;
    std::vector<std::string_view> coloured_;  ///< Stages keep their colours as others come and go.
};

}  // namespace midview::ui
