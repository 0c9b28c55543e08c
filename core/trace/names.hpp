// The names of the counters, stages and marks that a trace's reader interprets. docs/timing.md describes them.
#pragma once

namespace midview::trace_name {

/// A counter: the time that a frame may take, which is one frame of the source.
inline constexpr const char* kBudget = "budget ms";
/// A counter: how long the next frame was waited for, because its decoding had not finished.
inline constexpr const char* kDecodeWait = "wait for decode ms";
inline constexpr const char* kLatency = "latency ms";
inline constexpr const char* kSourceFrame = "source frame";
/// A counter, which is 1 in the frames that an export takes through the pipeline twice to renew its history.
inline constexpr const char* kProcessedTwice = "processed twice";
/// Two counters that hold running totals.
inline constexpr const char* kDropped = "dropped frames";
inline constexpr const char* kDroppedByOutput = "pictures dropped by the output";

/// A stage: the encoder's queue is full.
inline constexpr const char* kEncodeWait = "wait for encode";
/// A stage: a picture for a real-time output is ready before it is due.
inline constexpr const char* kPacingWait = "wait until due";

/// The encoder's track, and its one stage.
inline constexpr const char* kEncode = "encode";
/// The track of FrameRecord::overlaps().
inline constexpr const char* kOverlapTrack = "CUDA overlap";

/// The start of the mark of a newly opened input.
inline constexpr const char* kOpened = "opened ";
/// Stands between a setting's name and its value in a mark.
inline constexpr const char* kSetTo = " = ";

}  // namespace midview::trace_name
