// The way of a frame: the only place that knows the order of the stages.
#pragma once

#include <memory>
#include <optional>

#include "media/read/source.hpp"
#include "media/uploader.hpp"
#include "pipeline/settings.hpp"
#include "render/renderer.hpp"
#include "stereo/estimator.hpp"

namespace midview {

/// Opens a source whose layout, if nothing else tells it, is recognised from its content.
std::unique_ptr<Source> open_input(const std::vector<std::string>& inputs, const Settings& settings,
                                   const Device& device, const std::stop_token& cancel = {});

/// Stays on one thread. Calls only queue work, and their results last until the next call. Given the same frame again,
/// a call repeats only the stages that a changed setting touches. After an Error the pipeline can be used again.
class Pipeline {
public:
    using Frame = std::shared_ptr<const DecodedFrame>;

    /// Throws a UsageError if the settings contradict each other.
    Pipeline(const Device& device, Settings settings);

    /// Changes act on the next call, except those of the back end and the source.
    Settings& settings() { return settings_; }
    const Settings& settings() const { return settings_; }

    /// As far as both eyes' maps. Needs no OpenGL.
    const Scene& analyse(const Frame& frame);
    /// All the way to the picture.
    const Picture& process(const Frame& frame);

    /// What the last call made. After process() it may hold the view's map in place of the eyes'.
    const Scene& scene() const { return scene_; }
    /// The left eye's, at reduced size; empty unless the stabiliser is on.
    MotionField motion() const { return estimator_.motion(); }
    const Device& device() const { return device_; }
    /// The rig's report on the last frame, for showing. It includes the focus, for which it may wait for the device.
    const RigReport& rig_report();
    Rig& rig() { return rig_; }
    Renderer& renderer() { return renderer_; }

private:
    /// What a disparity was estimated with. Without a position, it is both eyes'.
    struct Estimate {
        StereoSettings settings;
        std::optional<float> position;
        bool operator==(const Estimate&) const = default;
    };

    void upload(const Frame& frame);
    void correct();
    void estimate(std::optional<float> position);
    std::optional<float> position_to_match_at() const;

    Device device_;
    Settings settings_;
    Uploader uploader_;
    Rig rig_;
    Estimator estimator_;
    Renderer renderer_;

    Frame frame_;
    StereoPair eyes_;
    Succession succession_ = Succession::starts_shot;
    std::optional<RigSettings> corrected_with_;
    std::optional<Estimate> estimated_with_;
    Scene scene_;
};

}  // namespace midview
