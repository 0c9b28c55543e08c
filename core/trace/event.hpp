// What a trace is made of.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace midview {

/// Of trace files. It rises when a reader of the old format would misread the new.
inline constexpr int kTraceFormatVersion = 1;

/// Nanoseconds on the one clock of all tracks, which is std::chrono::steady_clock.
using TraceTime = std::int64_t;

inline TraceTime trace_now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double to_milliseconds(TraceTime time) {
    return double(time) * 1e-6;
}

inline constexpr std::string_view kCpuTrack = "CPU";
inline constexpr std::string_view kCudaTrack = "CUDA";
inline constexpr std::string_view kGlTrack = "GL";

/// A thread or a GPU queue. Several may share a name, but not an id.
struct TraceTrack {
    std::string_view name;
    int id = 0;
};

struct TraceEvent {
    enum class Kind { frame, stage, counter, mark };

    Kind kind = Kind::stage;
    std::string_view name = {};
    TraceTrack track = {};
    std::int64_t frame = 0;
    TraceTime start = 0;
    TraceTime end = 0;
    int depth = 0;          ///< How many stages of its track enclose a stage.
    double value = 0;       ///< Of a counter.
    std::string text = {};  ///< Of a mark.
};

}  // namespace midview
