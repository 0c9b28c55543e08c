#include "pipeline/pipeline.hpp"

#include "core/error.hpp"

namespace midview {

Pipeline::Pipeline(const Device& device, Settings settings)
    : device_(device),
      settings_(std::move(settings)),
      uploader_(device),
      rig_(device),
      estimator_(device, settings_.backend.backend == Backend::gl),
      renderer_(device) {
    settings_.check();
    if (settings_.backend.backend == Backend::gl && settings_.render.renderer == RendererKind::automatic) {
        settings_.render.renderer = RendererKind::gl;
    }
}

const Scene& Pipeline::analyse(const Frame& frame) {
    upload(frame);
    correct();
    estimate(std::nullopt);
    return scene_;
}

const Picture& Pipeline::process(const Frame& frame) {
    upload(frame);
    correct();
    estimate(position_to_match_at());
    return renderer_.draw(scene_, settings_.render);
}

const RigReport& Pipeline::rig_report() {
    try {
        if (corrected_with_) rig_.measure_focus(eyes_);
    } catch (const OutOfMemory&) {
        // The rest of the report is still worth showing, and the pictures do not depend on it.
    }
    return rig_.report();
}

// Each stage forgets what it was last done with before it starts, so that one which throws is simply done again.

void Pipeline::upload(const Frame& frame) {
    if (frame == frame_) return;
    frame_.reset();
    corrected_with_.reset();
    eyes_ = uploader_.upload(*frame);
    scene_.time = frame->time;
    scene_.starts_shot = frame->starts_shot;
    succession_ = frame->starts_shot ? Succession::starts_shot : Succession::follows;
    frame_ = frame;
}

void Pipeline::correct() {
    if (corrected_with_ == settings_.rig) return;
    corrected_with_.reset();
    estimated_with_.reset();
    const CorrectedPair corrected = rig_.correct(eyes_, frame_->starts_shot, settings_.rig);
    scene_.pair = corrected.pair;
    scene_.frame = corrected.frame;
    scene_.content = corrected.content;
    scene_.range = corrected.range;
    corrected_with_ = settings_.rig;
}

void Pipeline::estimate(std::optional<float> position) {
    const Estimate wanted{settings_.stereo, position};
    if (estimated_with_ == wanted) return;
    settings_.check();
    estimated_with_.reset();
    scene_.disparity = {};
    scene_.view_disparity = {};
    if (frame_->left_disparity) {
        const EyePair<Disparity> maps = uploader_.upload_disparity(*frame_);
        const auto in_content = [&](ImageView<const Disparity> map) {
            return map.empty() ? map : map.crop(scene_.content);
        };
        scene_.disparity = estimator_.adopt(scene_.pair, {in_content(maps.left), in_content(maps.right)});
    } else if (position) {
        scene_.view_disparity = estimator_.estimate_view(scene_.pair, scene_.range, *position, settings_.stereo);
    } else {
        scene_.disparity = estimator_.estimate(scene_.pair, scene_.range, succession_, settings_.stereo);
        rig_.observe(scene_.disparity);
        succession_ = Succession::replaces;
    }
    ++scene_.revision;
    estimated_with_ = wanted;
}

std::optional<float> Pipeline::position_to_match_at() const {
    const bool classic =
        settings_.stereo.reference == Reference::view && settings_.stereo.matcher == MatcherKind::local;
    if (!classic || frame_->left_disparity || needs_eye_maps(settings_.render)) return std::nullopt;
    return drawn_position(settings_.render, frame_->time);
}

}  // namespace midview
