// Times one side of the A/B comparison.
#pragma once

#include <deque>

#include "pipeline/pipeline.hpp"

namespace midview {

/// A pipeline repeats only the stages that a change touches, so the time of a redraw says nothing about the settings.
/// The stopwatch times whole frames, from the decoded frame to its picture, in milliseconds. It leaves each picture in
/// the pipeline's caches or does not touch that pipeline, so the caller goes on as it would without it.
class Stopwatch {
public:
    explicit Stopwatch(const Device& device) : device_(device) {}

    /// Times the frame if it is a new one, and returns the median of the latest frames with these settings.
    std::optional<double> time_in_play(Pipeline& pipeline, const Pipeline::Input& frame,
                                       const ResolvedSettings& settings);
    /// Returns the time of the frame as a shot's first, which `midview evaluate` gives for a still. A new viewpoint
    /// does not time it again.
    double time_at_rest(Pipeline& pipeline, const Pipeline::Input& frame, const ResolvedSettings& settings);
    void clear();

private:
    /// The settings that decide how much work a frame is.
    using Method = std::tuple<RigSettings, StereoSettings, Synthesis, int, RendererKind, Display>;
    static Method method_of(const Settings& settings);

    Device device_;
    std::optional<Method> method_;  ///< The settings of the latest times.
    Pipeline::Input frame_;         ///< The latest frame in play.
    std::deque<double> times_;
    Cached<std::pair<Pipeline::Input, Method>, double> at_rest_;
    std::optional<Pipeline> spare_;  ///< Times a frame in the middle of a shot, whose history must stay.
    std::optional<std::pair<const Pipeline*, Synthesis>> warmed_;
};

}  // namespace midview
