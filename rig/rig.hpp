// The rig stage: undoes what real cameras get wrong, and finds the disparities worth searching.
#pragma once

#include <optional>

#include "core/parameters.hpp"
#include "core/stereo.hpp"

namespace midview {

struct RigSettings {
    std::optional<DisparityRange> range;  ///< Automatic if empty.

    void declare(Parameters& parameters);
    bool operator==(const RigSettings&) const = default;
};

struct CorrectedPair {
    StereoPair pair;  ///< Rectified, matched in colour, and cropped to the content.
    Size frame;       ///< An eye with its black bars.
    Rect content;     ///< Where the pair lies in that frame.
    DisparityRange range;
};

class Rig {
public:
    explicit Rig(Device device) : device_(std::move(device)) {}

    /// The result may view the pixels of `eyes`.
    CorrectedPair correct(const StereoPair& eyes, bool starts_shot, const RigSettings& settings);

private:
    Device device_;
};

}  // namespace midview
