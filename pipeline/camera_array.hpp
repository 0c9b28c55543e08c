// The first stages for a camera array: it is surveyed once, and each frame uploads and corrects only the cameras that
// are asked for.
#pragma once

#include <map>

#include "media/uploader.hpp"
#include "rig/array/geometry.hpp"
#include "rig/remap.hpp"

namespace midview {

class CameraArray {
public:
    using Input = std::shared_ptr<const DecodedFrame>;

    explicit CameraArray(const Device& device) : device_(device), uploader_(device) {}

    /// Takes a frame that has an array, unless it has that one with those settings already. Other cameras or settings
    /// are surveyed afresh, and so is every frame until one has shown enough detail.
    void take(const Input& input, const RigSettings& settings);
    /// Releases the frame that was taken last, and its cameras' pictures.
    void release();
    const ArrayGeometry& geometry() const { return geometry_; }

    /// Returns the corrected camera of that number and the next one as a frame's eyes, with their neighbours.
    Frame pair(int left);
    /// Returns the names of those two cameras.
    std::string pair_name(int left) const;

private:
    void survey(const DecodedFrame& input, const RigSettings& settings);
    SourceView view(int camera);
    BorderFill border_fill(int camera);

    Device device_;
    Uploader uploader_;
    ImagePool<Rgba> corrected_;
    Input input_;
    RigSettings settings_;
    ArrayGeometry geometry_;
    int partial_surveys_ = 0;
    std::map<int, SourceView> views_;  ///< The present frame's cameras that have been corrected.
};

/// Returns the settings for the rig of one pair of an array, which is left only the range and the faults to find.
RigSettings settings_for_pair(RigSettings settings);

}  // namespace midview
