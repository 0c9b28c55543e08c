// The timelines of CUDA streams.
#pragma once

#include "core/device.hpp"

namespace midview {

class QueueTimeline;

#if MIDVIEW_WITH_CUDA

/// Null for the CPU, and while the stream is being captured into a graph.
QueueTimeline* cuda_timeline(const Device& device);
void collect_cuda_timelines();

#else

inline QueueTimeline* cuda_timeline(const Device&) {
    return nullptr;
}
inline void collect_cuda_timelines() {}

#endif

}  // namespace midview
