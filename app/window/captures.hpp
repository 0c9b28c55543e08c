// Writes the window's screenshots, recordings and traces.
#pragma once

#include "app/window/notices.hpp"
#include "app/window/pictures/pictures.hpp"
#include "core/trace/trace_file.hpp"
#include "media/write/sink.hpp"

namespace midview {

/// Files are named after the time at which they are begun, and never replace another. A failure, such as a full disk,
/// becomes an error notice and ends only that capture. DeviceLost is rethrown, and finish() still closes the files
/// afterwards.
class Captures {
public:
    enum class Subject { shown, source };

    /// `trace` is a running trace to take over, or null.
    Captures(std::string folder, std::unique_ptr<TraceRecorder> trace, Notices& notices);

    /// Saves the shown layer at its own size.
    void save_picture(Pictures& pictures);
    void save_cut_out(const Pictures& pictures);
    void save_window(const std::function<Image<Rgb>()>& screenshot);

    std::optional<Subject> recording() const { return sink_ ? std::optional(subject_) : std::nullopt; }
    void start_recording(Subject subject, Pictures& pictures, const SourceInfo& source);
    /// Adds a frame to the running recording, if there is one. Call it after each new set of pictures.
    void record(Pictures& pictures, double now);
    void stop_recording();

    bool tracing() const { return trace_ != nullptr; }
    /// Starts a trace. `extension` is ".json" or ".csv", and chooses the format.
    void start_trace(const std::string& extension);
    void stop_trace();
    /// Ends a trace that can no longer be written.
    void watch_trace();

    /// Ends the trace and the recording. Returns false if any file of this run could not be completed.
    bool finish();

private:
    std::string unused_name(const std::string& ending) const;
    template <class Pixel>
    void save(const Image<Pixel>& pixels, const std::string& suffix);
    FrameTiming next_timing(const Pipeline::Input& frame, double now);

    std::string folder_;
    Notices& notices_;
    std::unique_ptr<TraceRecorder> trace_;

    std::unique_ptr<Sink> sink_;
    std::string sink_path_;
    Subject subject_ = Subject::shown;
    Pipeline::Input recorded_frame_;
    double recorded_at_ = 0;
    FrameTiming timing_{0, 0, 0};
    bool all_complete_ = true;
};

}  // namespace midview
