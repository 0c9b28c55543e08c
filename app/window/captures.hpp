// The files that the window makes: screenshots, recordings and traces.
#pragma once

#include "app/window/notices.hpp"
#include "app/window/pictures/pictures.hpp"
#include "core/trace/trace_file.hpp"
#include "media/write/sink.hpp"

namespace midview {

/// Files are named after the moment they are begun, and never replace another. Whatever goes wrong, a full disk say,
/// becomes a notice and ends only that capture. A lost device is passed on, and finish() then still closes the files.
class Captures {
public:
    enum class Subject { shown, source };

    /// `trace` may be null.
    Captures(std::string folder, std::unique_ptr<TraceRecorder> trace, Notices& notices);

    /// The shown layer at its own size.
    void save_picture(Pictures& pictures);
    void save_cut_out(const Pictures& pictures);
    void save_window(const std::function<Image<Rgb>()>& photograph);

    std::optional<Subject> recording() const { return sink_ ? std::optional(subject_) : std::nullopt; }
    void start_recording(Subject subject, Pictures& pictures, const SourceInfo& source);
    /// Call it after each new set of pictures.
    void record(Pictures& pictures, double now);
    void stop_recording();

    bool tracing() const { return trace_ != nullptr; }
    /// `extension` chooses the format.
    void start_trace(const std::string& extension);
    void stop_trace();
    /// Ends a trace that can no longer be written.
    void watch_trace();

    /// Closes what is open. Returns false if a file could not be completed.
    bool finish();

private:
    std::string unused_name(const std::string& ending) const;
    template <class Pixel>
    void save(const Image<Pixel>& pixels, const std::string& suffix);
    FrameTiming next_moment(const Pipeline::Input& frame, double now);

    std::string folder_;
    Notices& notices_;
    std::unique_ptr<TraceRecorder> trace_;

    std::unique_ptr<Sink> sink_;
    std::string sink_path_;
    Subject subject_ = Subject::shown;
    Pipeline::Input recorded_frame_;
    double recorded_at_ = 0;
    FrameTiming moment_{0, 0, 0};
    bool all_complete_ = true;
};

}  // namespace midview
