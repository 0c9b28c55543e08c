// The rig stage: undoes what real cameras get wrong, and finds the disparities that are worth searching.
//
// The first frame of a shot is measured in full, and waits for the device. Later frames repeat each measurement every
// few frames and use it one or two frames after it was queued, so results depend on the frames alone and not on timing.
#pragma once

#include <set>

#include "rig/calibration/calibration.hpp"
#include "rig/history.hpp"
#include "rig/remap.hpp"
#include "rig/report/focus.hpp"
#include "rig/report/report.hpp"

namespace midview {

class Rig {
public:
    explicit Rig(Device device, const PyramidBuilder& pyramid = {})
        : device_(std::move(device)), pyramid_(pyramid), eye_matcher_(pyramid), coarse_matcher_(pyramid) {}

    /// Cuts the flat window from an uploaded frame if that is spherical, crops it to its content, rectifies and aligns
    /// its eyes, matches their colours, and sets its range. It warns once of each kind of fault.
    ///
    /// An empty `history` starts a shot, and so does a change of settings or of size. So does a jump in depth, which
    /// also sets the frame's `starts_shot`. If the call throws, it leaves the history empty.
    void correct(Frame& frame, std::optional<RigHistory>& history, const RigSettings& settings,
                 const Projection& projection = {});

    /// Returns whether the automatic range is ready for another measurement of the dense maps.
    bool wants_depth(const RigHistory& history) const { return !settings_.range && !history.pending_depth.pending(); }
    /// Takes that measurement of the frame last corrected. kReadbackLag frames later, the range widens if it
    /// overflowed, and a new shot starts if the map has suddenly stopped fitting the eyes.
    static void add_depth(RigHistory& history, const Deferred<DepthStatistics>& depth) {
        history.pending_depth = depth.due_at(history.frame + kReadbackLag);
    }

    /// Adds the eyes' focus mismatch to the report. `uploaded` is the last frame before its correction, because
    /// resampling would soften an eye. The call waits for the device, but measures on only one frame in sixteen.
    void measure_focus(const Frame& uploaded, RigHistory& history);

    /// Exchanges the corrections that outlast a cut. Empty ones stand for those before a source's first frame.
    void exchange_corrections(std::optional<RigCorrections>& other) {
        other =
            std::exchange(last_corrections_, other.value_or(RigCorrections{{}, {}, {}, usual_range(report_.frame)}));
    }

    /// Sets the text that starts each warning, which tells the pairs of a camera array apart.
    void set_subject(std::string subject) { subject_ = std::move(subject); }

    /// Returns the report on the last frame.
    const RigReport& report() const { return report_; }
    /// Returns the calibration, fitted to the last frame's size, or null without `--calibration`.
    const Calibration* calibration() const { return calibration_ ? &*calibration_ : nullptr; }

private:
    void adopt(const RigSettings& settings, const Projection& projection, Size size);
    RigHistory start_shot(Frame& frame);
    Flip find_flip(const Frame& uploaded);
    RigHistory correct_first_frame(Frame& frame, Flip flip);
    void correct_frame(Frame& frame, RigHistory& shot);
    Optics optics_of(const Frame& frame) const;
    void flatten(Frame& frame, Flip flip);
    void examine_eyes(Frame& frame, const RigHistory& shot);
    void crop_bars(Frame& frame, RigHistory& history);
    SharedImage<Rgba> remap(const SharedImage<Rgba>& eye, EyeCorrection correction);
    void use_due_measurements(RigHistory& history);
    void use_matches(const EyeMatches& matches, RigHistory& history);
    void use_coarse_match(const CoarseMatch& match, RigHistory& history);
    void watch_for_faults(const EyeMatches& matches, RigHistory& history);

    Device device_;
    std::string subject_;
    PyramidBuilder pyramid_;
    RigSettings settings_;
    std::optional<Calibration> calibration_;
    RigCorrections last_corrections_;
    RigReport report_;
    std::set<std::string> warned_of_;  ///< The topics of the faults that have been named.

    Readback<LineBrightness> lines_;
    EyeMatcher eye_matcher_;
    CoarseMatcher coarse_matcher_;
    FocusMeter focus_meter_;
    ImagePool<Rgba> windows_;
    ImagePool<Rgba> eyes_;
};

}  // namespace midview
