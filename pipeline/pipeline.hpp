// The order of the stages, from a decoded frame to a picture.
#pragma once

#include "media/read/source.hpp"
#include "media/uploader.hpp"
#include "pipeline/camera_array.hpp"
#include "pipeline/settings.hpp"
#include "render/classic/classic_synthesizer.hpp"
#include "render/learned/learned_synthesizer.hpp"
#include "render/renderer.hpp"
#include "render/rules/rule_synthesizer.hpp"
#include "rig/rig.hpp"
#include "stereo/depth_map.hpp"
#include "stereo/estimator.hpp"

namespace midview {

/// Opens a source. If nothing else tells its layout, that is recognised from its content.
std::unique_ptr<Source> open_input(const std::vector<std::string>& inputs, const Settings& settings,
                                   const Device& device, const std::stop_token& cancel = {});

/// What the stages remember of one pair of eyes.
struct PairHistory {
    std::optional<RigHistory> rig;
    StereoHistory previous_stereo;  ///< Left by the previous frame, and kept so that this frame can be matched again.
    StereoHistory stereo;
    bool in_use = false;  ///< Whether the present frame has needed the pair. A frame that skips it ends its history.
};

/// Everything that the stages remember of the present shot. A cut resets it, in Pipeline::begin.
struct History {
    std::map<int, PairHistory> pairs;  ///< By the number of the left camera, which for a stereo pair is 0.
    SmoothedExtent depth_extent;
    ShotCrop crop;
};

/// A Pipeline stays on one thread, and takes a source's frames in order. Its calls queue work on the device, and their
/// results own their images. Given the same input again, a call repeats only the stages that a changed setting touches.
/// After an Error other than DeviceLost, the pipeline can be used again.
class Pipeline {
public:
    using Input = std::shared_ptr<const DecodedFrame>;

    explicit Pipeline(const Device& device);

    /// Returns the corrected frame with both eyes' maps. Of a camera array, the eyes are the pair that is nearest to
    /// the viewpoint. It needs no OpenGL, except with `--backend gl`.
    Frame analyse(const Input& input, const ResolvedSettings& settings);
    /// Returns the picture for the display.
    std::shared_ptr<const Picture> process(const Input& input, const ResolvedSettings& settings);
    /// Returns the picture of a frame that analyse() has returned, and that the caller may have changed.
    std::shared_ptr<const Picture> draw(const Frame& frame, const ResolvedSettings& settings) {
        return draw(frame, settings, {});
    }

    /// All that earlier frames contribute to a result. The default value is that of a new pipeline.
    struct Past {
        History history;
        std::map<int, std::optional<RigCorrections>> corrections;
    };
    /// Exchanges the pipeline's past with another. The next input is processed in full, even if it is the last one
    /// again.
    void exchange_past(Past& other);

    /// Returns the optical flow of the last frame, which is empty unless that was stabilised.
    Tracks tracks() const;
    /// Returns the rig's report on the last frame with the focus added, for which it may wait for the device.
    const RigReport& rig_report();

    const Device& device() const { return device_; }
    /// Returns the streams on which stages are traced.
    std::vector<Device> streams() const { return {device_, estimator_.tracking_device()}; }
    const Rig& rig() const { return pairs_.at(shown_pair_).rig; }
    Renderer& renderer() { return renderer_; }

private:
    using Revisions = std::vector<Revision>;

    /// The rig of one pair of eyes, and each stage's last result with the images and the settings that it was made
    /// from.
    struct Pair {
        Pair(const Device& device, const PyramidBuilder& pyramid) : rig(device, pyramid) {}

        Rig rig;
        Cached<std::pair<Revisions, RigSettings>, Frame> corrected;
        Cached<std::pair<Revisions, StereoSettings>, Frame> estimated;
    };

    void begin(const Input& input);
    Frame upload(const Input& input);
    Frame correct(int pair, Frame frame, const Projection& projection, const RigSettings& settings);
    Frame estimate(int pair, Frame frame, const Settings& settings);
    Frame analyse_pair_of_array(int pair, const Settings& settings);
    Frame fit_depth_map(Frame frame, const Settings& settings);
    std::shared_ptr<const Picture> draw(Frame frame, const Settings& settings, const CameraPairs& array);
    std::shared_ptr<const Picture> draw_array(const Input& input, const ResolvedSettings& settings);
    Deferred<DepthStatistics> measure_depth(const Frame& frame);
    Synthesizer& synthesizer_for(const Frame& frame, const Settings& settings);

    Device device_;
    PyramidBuilder pyramid_;
    Uploader uploader_;
    CameraArray array_;
    std::map<int, Pair> pairs_;  ///< Pair 0 is always there.
    int shown_pair_ = 0;
    Estimator estimator_;
    DepthMapFitter depth_map_fitter_;
    DepthMeter depth_meter_;
    ClassicSynthesizer classic_;
    RuleSynthesizer rules_;
    Cached<std::string, std::shared_ptr<LearnedSynthesizer>> learned_;  ///< Its key is the path of the weights.
    Renderer renderer_;

    History history_;

    Input input_;
    Cached<Input, Frame> uploaded_;
    Cached<std::pair<Revision, float>, Frame> fitted_;
    Cached<Revision, Deferred<DepthStatistics>> measured_;
    Cached<Revision, DepthExtent> smoothed_;
    Cached<std::tuple<Revisions, StereoSettings, float>, SharedImage<Disparity>> matched_view_;
};

}  // namespace midview
