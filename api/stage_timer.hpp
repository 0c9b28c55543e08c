// Sums the time that one engine spends in each stage.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "core/device.hpp"
#include "core/trace/collector.hpp"

namespace midview {

/// Tracing is on in the whole process while a timer exists, so a timer tells its engine's stages by their track.
class StageTimer : TraceSink {
public:
    StageTimer();
    ~StageTimer() override;

    /// Waits for the streams, and returns their milliseconds in each stage since the last call, as a JSON object. It
    /// must be called on the thread that ran the stages.
    std::string take_times(const std::vector<Device>& streams);

private:
    void record(std::span<const TraceEvent> events) override;

    std::mutex mutex_;
    std::map<int, std::map<std::string_view, double>> times_by_track_;
    std::optional<TraceSubscription> subscription_;
};

}  // namespace midview
