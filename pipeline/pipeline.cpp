#include "pipeline/pipeline.hpp"

#include <utility>

#include "core/error.hpp"

namespace midview {

Pipeline::Pipeline(const Device& device)
    : device_(device),
      uploader_(device),
      array_(device),
      estimator_(device, pyramid_),
      depth_map_fitter_(device),
      classic_(device),
      rules_(device),
      renderer_(device) {
    pairs_.try_emplace(0, device_, pyramid_);
}

Frame Pipeline::analyse(const Input& input, const ResolvedSettings& settings) {
    begin(input);
    if (input->depth_map) return fit_depth_map(upload(input), settings);
    if (!input->array) return estimate(0, correct(0, upload(input), input->projection, settings.rig), settings);

    array_.take(input, settings.rig);
    Camera camera = drawn_viewpoint(settings.render, input->time);
    camera.y *= array_.geometry().height();
    const int nearest = array_.geometry().pairs_near(camera).front().left;
    Frame frame = analyse_pair_of_array(nearest, settings);
    shown_pair_ = nearest;
    return frame;
}

std::shared_ptr<const Picture> Pipeline::process(const Input& input, const ResolvedSettings& settings) {
    if (input->array) return draw_array(input, settings);
    if (input->depth_map) return draw(analyse(input, settings), settings);
    begin(input);
    const Frame frame = correct(0, upload(input), input->projection, settings.rig);
    return draw(synthesizer_for(frame, settings).needs_disparity() ? estimate(0, frame, settings) : frame, settings);
}

std::shared_ptr<const Picture> Pipeline::draw(Frame frame, const Settings& settings, const CameraPairs& array) {
    if (needs_depth_extent(settings.render)) {
        frame.depth_extent = smoothed_.get(frame.eye(Side::left).disparity.revision(), [&] {
            return history_.depth_extent.update(measure_depth(frame), frame.time);
        });
    }
    return renderer_.draw(frame, synthesizer_for(frame, settings), settings.render, history_.crop, array);
}

/// A depth extent is always that of the array's middle pair, so that it does not jump as the viewpoint passes a camera.
std::shared_ptr<const Picture> Pipeline::draw_array(const Input& input, const ResolvedSettings& settings) {
    begin(input);
    array_.take(input, settings.rig);
    const ArrayGeometry& geometry = array_.geometry();
    const auto pairs_near = [&](const Camera& camera) {
        std::vector<CameraPairs::Share> shares;
        for (const auto [left, weight] : geometry.pairs_near(camera))
            shares.push_back({analyse_pair_of_array(left, settings), weight});
        return shares;
    };
    const int middle = geometry.grid.height / 2 * geometry.grid.width + (geometry.grid.width - 2) / 2;
    const Frame frame = needs_depth_extent(settings.render) ? analyse_pair_of_array(shown_pair_ = middle, settings)
                                                            : analyse(input, settings);
    return draw(frame, settings, {pairs_near, geometry.margin, geometry.height()});
}

void Pipeline::exchange_past(Past& other) {
    std::swap(history_, other.history);
    for (auto& [number, pair] : pairs_) pair.rig.exchange_corrections(other.corrections[number]);
    input_ = nullptr;
}

Tracks Pipeline::tracks() const {
    const auto pair = history_.pairs.find(shown_pair_);
    return pair == history_.pairs.end() ? Tracks{} : pair->second.stereo.tracks;
}

const RigReport& Pipeline::rig_report() {
    Pair& pair = pairs_.at(shown_pair_);
    std::optional<RigHistory>& history = history_.pairs[shown_pair_].rig;
    try {
        if (history && !pair.corrected.last().views.empty()) {
            pair.rig.measure_focus(input_->array ? array_.pair(shown_pair_) : uploaded_.last(), *history);
        }
    } catch (const OutOfMemory&) {
        // The rest of the report is still worth showing, and the pictures do not depend on it.
    }
    return pair.rig.report();
}

/// Moves on to `input`, unless that is the present frame.
void Pipeline::begin(const Input& input) {
    if (input == input_) return;
    // The previous frame's images are released first, so that the stages can reuse their buffers.
    uploaded_.clear();
    fitted_.clear();
    for (auto& [number, pair] : pairs_) {
        pair.corrected.clear();
        pair.estimated.clear();
    }
    matched_view_.clear();
    renderer_.release_sources();
    if (input_ && input_->array.has_value() != input->array.has_value()) {
        array_.release();
        pairs_.clear();
        pairs_.try_emplace(0, device_, pyramid_);
    }

    if (input->starts_shot) history_ = {};  // A cut, a seek or the source's first frame.
    std::erase_if(history_.pairs, [](const auto& entry) { return !entry.second.in_use; });
    for (auto& [number, pair] : history_.pairs) {
        pair.previous_stereo = std::exchange(pair.stereo, {});
        pair.in_use = false;
    }
    shown_pair_ = 0;
    input_ = input;
}

Frame Pipeline::upload(const Input& input) {
    return uploaded_.get(input, [&] { return uploader_.upload(*input); });
}

Frame Pipeline::correct(int pair, Frame frame, const Projection& projection, const RigSettings& settings) {
    return pairs_.at(pair).corrected.get({frame.revisions(), settings}, [&] {
        PairHistory& history = history_.pairs[pair];
        history.in_use = true;
        pairs_.at(pair).rig.correct(frame, history.rig, settings, projection);
        if (frame.starts_shot) history.previous_stereo = {};  // The rig also starts a shot where depth jumps.
        return frame;
    });
}

Frame Pipeline::estimate(int pair, Frame frame, const Settings& settings) {
    return pairs_.at(pair).estimated.get({frame.revisions(), settings.stereo}, [&] {
        PairHistory& history = history_.pairs[pair];
        const bool is_matched = frame.maps().left.empty();
        history.stereo = {};
        history.stereo = estimator_.estimate(frame, history.previous_stereo, settings.stereo);
        if (is_matched && pairs_.at(pair).rig.wants_depth(*history.rig))
            Rig::add_depth(*history.rig, measure_depth(frame));
        return frame;
    });
}

Frame Pipeline::analyse_pair_of_array(int pair, const Settings& settings) {
    pairs_.try_emplace(pair, device_, pyramid_).first->second.rig.set_subject(array_.pair_name(pair) + ": ");
    return estimate(pair, correct(pair, array_.pair(pair), {}, settings_for_pair(settings.rig)), settings);
}

Frame Pipeline::fit_depth_map(Frame frame, const Settings& settings) {
    if (!settings.rig.calibration.empty())
        throw UsageError("--calibration describes two cameras, and not one picture with a depth map");
    const float parallax = depth_budget(settings.render.display) * float(frame.size.width);
    return fitted_.get({frame.depth_map.revision(), parallax}, [&] {
        depth_map_fitter_.fit(frame, parallax);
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
