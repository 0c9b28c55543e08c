#include "pipeline/pipeline.hpp"

#include <utility>

#include "core/error.hpp"

namespace midview {

Pipeline::Pipeline(const Device& device)
    : device_(device),
      uploader_(device),
      rig_(device, pyramid_),
      estimator_(device, pyramid_),
      classic_(device),
      rules_(device),
      renderer_(device) {}

Frame Pipeline::analyse(const Input& input, const ResolvedSettings& settings) {
    return estimate(correct(upload(input), input->projection, settings), settings);
}

std::shared_ptr<const Picture> Pipeline::process(const Input& input, const ResolvedSettings& settings) {
    const Frame frame = correct(upload(input), input->projection, settings);
    return draw(synthesizer_for(frame, settings).needs_disparity() ? estimate(frame, settings) : frame, settings);
}

std::shared_ptr<const Picture> Pipeline::draw(Frame frame, const ResolvedSettings& settings) {
    if (fits_depth(settings.render.display)) {
        frame.depth_extent = smoothed_.get(frame.eye(Side::left).disparity.revision(), [&] {
            return history_.depth_extent.update(measure_depth(frame), frame.time);
        });
    }
    const Camera camera{.x = drawn_position(settings.render, frame.time)};
    return renderer_.draw(frame, camera, synthesizer_for(frame, settings), settings.render);
}

void Pipeline::exchange_past(Past& other) {
    std::swap(history_, other.history);
    rig_.exchange_corrections(other.corrections);
    uploaded_.clear();
}

const RigReport& Pipeline::rig_report() {
    try {
        const Frame uploaded = uploaded_.last();
        if (history_.rig && !corrected_.last().views.empty()) rig_.measure_focus(uploaded, *history_.rig);
    } catch (const OutOfMemory&) {
        // The rest of the report is still worth showing, and the pictures do not depend on it.
    }
    return rig_.report();
}

Frame Pipeline::upload(const Input& input) {
    return uploaded_.get(input, [&] {
        // The previous frame's images are released first, so that the stages can reuse their buffers.
        corrected_.clear();
        estimated_.clear();
        matched_view_.clear();
        renderer_.release_sources();

        if (input->starts_shot) history_ = {};  // A cut, a seek or the source's first frame.
        Frame frame = uploader_.upload(*input);
        history_.previous_stereo = std::exchange(history_.stereo, {});
        return frame;
    });
}

Frame Pipeline::correct(Frame frame, const Projection& projection, const Settings& settings) {
    return corrected_.get({frame.revisions(), settings.rig}, [&] {
        rig_.correct(frame, history_.rig, settings.rig, projection);
        if (frame.starts_shot) history_.previous_stereo = {};  // The rig also starts a shot where depth jumps.
        return frame;
    });
}

Frame Pipeline::estimate(Frame frame, const Settings& settings) {
    return estimated_.get({frame.revisions(), settings.stereo}, [&] {
        const bool is_matched = frame.maps().left.empty();
        history_.stereo = {};
        history_.stereo = estimator_.estimate(frame, history_.previous_stereo, settings.stereo);
        if (is_matched && rig_.wants_depth(*history_.rig)) Rig::add_depth(*history_.rig, measure_depth(frame));
        return frame;
    });
}

Deferred<DepthStatistics> Pipeline::measure_depth(const Frame& frame) {
    return measured_.get(frame.eye(Side::left).disparity.revision(),
                         [&] { return depth_meter_.measure(device_, frame); });
}

/// A frame that has maps is always drawn from them.
Synthesizer& Pipeline::synthesizer_for(const Frame& frame, const Settings& settings) {
    if (settings.render.synthesis == Synthesis::learned) {
        const std::string& path = settings.stereo.refine.weights;
        return *learned_.get(path,
                             [&] { return std::make_shared<LearnedSynthesizer>(device_, nn::Weights::load(path)); });
    }
    if (settings.stereo.reference != Reference::view || !frame.maps().left.empty()) return rules_;
    return classic_.matching_with([this, stereo = settings.stereo](const Frame& eyes, float position) {
        return matched_view_.get({eyes.revisions(), stereo, position},
                                 [&] { return estimator_.match_view(eyes, position, stereo); });
    });
}

}  // namespace midview
