// The names of the counters, stages and marks that a trace's reader interprets. docs/timing.md describes them.
#pragma once

namespace midview::trace_name {

/// A counter: the time that a frame may take, which is one frame of the source.
inline constexpr const char* kBudget = "budget ms";
/// A counter: how long the next frame was waited for, because its decoding had not finished.
inline constexpr const char* kDecodeWait = "wait for decode ms";
inline constexpr const char* kLatency = "latency ms";
inline constexpr const char* kSourceFrame = "source frame";
/// Two counters that hold running totals.
inline constexpr const char* kDropped = "dropped frames";
inline constexpr const char* kDroppedByOutput = "pictures dropped by the output";

/// A stage: the encoder's queue is full.
inline constexpr const char* kEncodeWait = "wait for encode";
/// A stage: a picture for a real-time output is ready before it is due.
inline constexpr const char* kPacingWait = "wait until due";

/// The start of the mark of a newly opened input.
inline constexpr const char* kOpened = "opened ";
/// Stands between a setting's name and its value in a mark.
inline constexpr const char* kSetTo = " = ";

}  // namespace midview::trace_name
