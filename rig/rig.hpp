// The rig stage: undoes what real cameras get wrong, and finds the disparities worth searching.
//
// The first frame of a shot is measured in full and waits for the device. Later frames never do: each measurement is
// repeated every few frames and takes effect a fixed number of frames after it was queued, so that results depend on
// the frames alone and not on timing.
#pragma once

#include <memory>

#include "rig/report.hpp"
#include "rig/settings.hpp"

namespace midview {

struct Calibration;

struct CorrectedPair {
    StereoPair pair;  ///< Rectified, matched in colour, and cropped to the content.
    Size frame;       ///< An eye with its black bars.
    Rect content;     ///< Where the pair lies in that frame.
    DisparityRange range;
};

class Rig {
public:
    explicit Rig(Device device);
    Rig(Rig&&) noexcept;
    Rig& operator=(Rig&&) noexcept;
    ~Rig();

    /// Takes the next frame, or the same one with other settings: a change of settings or of size starts a shot too,
    /// and so does the call after one that threw.
    /// The result may view the pixels of `eyes`, and lasts until the next call.
    CorrectedPair correct(const StereoPair& eyes, bool starts_shot, const RigSettings& settings);

    /// Takes the dense match of the pair last corrected. An automatic range widens where that presses on its ends.
    void observe(const DisparityPair& maps);

    /// Adds to the report how the focus of the eyes last given to correct() differs. No correction needs that, so it is
    /// measured only here. It waits for the device, but called on every frame it does so only once in several.
    void measure_focus(const StereoPair& eyes);

    /// As of the last frame.
    const RigReport& report() const;
    /// Fitted to the last frame's size; null without `--calibration`.
    const Calibration* calibration() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace midview
