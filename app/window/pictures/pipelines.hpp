// The window's pipelines, which run on the window's thread or, for the networks on the CPU, on another.
#pragma once

#include <future>
#include <mutex>
#include <thread>

#include "app/window/pictures/cut_out.hpp"
#include "app/window/pictures/stopwatch.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {

/// Everything that the pipelines' results depend on.
struct RenderRequest {
    Pipeline::Input frame;
    Settings settings;
    std::optional<Settings> held;    ///< The settings on the left of the A/B wipe.
    std::optional<ViewBox> cut_box;  ///< The box around a subject to cut out.
    bool in_background = false;      ///< Whether the window goes on while another thread draws.
    bool playing = false;            ///< Whether A/B compares a video that plays, which decides how it is timed.
    bool needs_maps = false;         ///< Whether the eyes must be matched, even if the picture can do without.

    bool operator==(const RenderRequest&) const = default;
};

/// What a pipeline has made of a frame. It stays intact while the pipeline goes on.
struct Rendering {
    Frame frame;  ///< The frame before a cut-out has dimmed it.
    std::optional<CutOut> cut_out;
    std::shared_ptr<const Picture> picture;  ///< Null if there is none.
    Tracks tracks;
    std::optional<double> milliseconds;  ///< What a frame takes with these settings. Only A/B measures it.
};

/// The results of a request.
struct Renderings {
    Rendering current;
    Rendering held;
    std::string drawn_with;
    std::optional<RigReport> rig;  ///< Set by the background, whose pipelines the window must not touch.
};

/// A pipeline for each side of the A/B wipe.
class Pipelines {
public:
    explicit Pipelines(const Device& device) : current_(device) {}

    Renderings render(const RenderRequest& request);
    /// Frees the held side's pipeline. Call it on the window's thread, because its pictures have textures.
    void release_held() { held_.reset(); }
    Pipeline& current() { return current_.pipeline; }

private:
    struct Branch {
        explicit Branch(const Device& device) : pipeline(device), stopwatch(device) {}
        Rendering render(const RenderRequest& request, Settings settings);

        Pipeline pipeline;
        Stopwatch stopwatch;
        std::optional<SubjectCutter> cutter;
    };

    Branch current_;
    std::optional<Branch> held_;
};

/// Draws one request at a time on the CPU, on another thread and without OpenGL. Destroying the object cancels the
/// work, and waits until it has stopped.
class BackgroundPipelines {
public:
    /// Works towards `wanted`, or towards nothing if that is null; call it often. Work on another request is cancelled,
    /// unless the two differ only in how they are drawn, because a moving viewpoint would then never get a picture.
    void pursue(const RenderRequest* wanted);

    /// Returns whether a request is being drawn, or its result waits to be taken.
    bool working() const { return result_.valid() && !thread_.get_stop_token().stop_requested(); }
    /// Returns the request whose result waits to be taken, or null.
    const RenderRequest* finished() const { return working() && ended() ? &request_ : nullptr; }
    /// Returns the finished request's result, or throws why it has none.
    Renderings take() { return result_.get(); }
    /// Returns what the work has last reported, or an empty text if there is no work.
    std::string progress() const;

private:
    bool ended() const { return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
    void start(const RenderRequest& request);
    Renderings render(const RenderRequest& request, const std::stop_token& cancel);

    Pipelines pipelines_{Device::cpu()};
    RenderRequest request_;
    Pipeline::Input input_;  ///< The request's frame as the pipelines get it.
    mutable std::mutex mutex_;
    std::string progress_;  ///< Guarded by the mutex.
    std::future<Renderings> result_;
    std::jthread thread_;
};

}  // namespace midview
