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
    return estimate(correct(upload(input), settings), settings);
}

std::shared_ptr<const Picture> Pipeline::process(const Input& input, const ResolvedSettings& settings) {
    const Frame frame = correct(upload(input), settings);
    return draw(synthesizer_for(frame, settings).needs_disparity() ? estimate(frame, settings) : frame, settings);
}

std::shared_ptr<const Picture> Pipeline::draw(const Frame& frame, const ResolvedSettings& settings) {
    const Camera camera{.x = drawn_position(settings.render, frame.time)};
    return renderer_.draw(frame, camera, synthesizer_for(frame, settings), settings.render);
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

        if (input->starts_shot) history_ = {};  // A cut, a seek or the source's first frame.
        history_.previous_stereo = std::exchange(history_.stereo, {});
        return uploader_.upload(*input);
    });
}

Frame Pipeline::correct(Frame frame, const Settings& settings) {
    return corrected_.get({frame.revisions(), settings.rig}, [&] {
        rig_.correct(frame, history_.rig, settings.rig);
        return frame;
    });
}

Frame Pipeline::estimate(Frame frame, const Settings& settings) {
    const bool brings_maps = !frame.maps().left.empty();
    frame = estimated_.get({frame.revisions(), settings.stereo}, [&] {
        history_.stereo = {};
        history_.stereo = estimator_.estimate(frame, history_.previous_stereo, settings.stereo);
        return frame;
    });

    const bool for_display = fits_depth(settings.render.display);
    frame.depth_extent = measured_.get({frame.revisions(), for_display}, [&] {
        const bool for_range = !brings_maps && rig_.wants_depth(*history_.rig);
        if (!for_range && !for_display) return DepthExtent{};
        const Deferred<DepthStatistics> depth = depth_meter_.measure(device_, frame);
        if (for_range) Rig::add_depth(*history_.rig, depth);
        return for_display ? history_.depth_extent.update(depth, frame.time) : DepthExtent{};
    });
    return frame;
}

/// A frame that has maps is always drawn from them.
Synthesizer& Pipeline::synthesizer_for(const Frame& frame, const Settings& settings) {
    if (settings.stereo.reference != Reference::view || !frame.maps().left.empty()) return rules_;
    return classic_.matching_with([this, stereo = settings.stereo](const Frame& eyes, float position) {
        return matched_view_.get({eyes.revisions(), stereo, position},
                                 [&] { return estimator_.match_view(eyes, position, stereo); });
    });
}

}  // namespace midview
