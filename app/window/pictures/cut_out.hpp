// The subject in a box that was drawn on a view, set off from its background in every other view.
#pragma once

#include <optional>

#include "render/picture.hpp"
#include "tools/cut/grab_cut.hpp"

namespace midview {

class CutOut {
public:
    explicit CutOut(const Device& device) : device_(device), cutter_(device) {}

    /// Returns the frame, which must have both eyes' maps, with its background dimmed in both eyes: whatever is drawn
    /// from it then shows the cut-out, for any viewpoint and display. It waits for a cut if the frame or the box is
    /// new.
    Frame set_off(const Frame& frame, const ViewBox& box);

    /// The subject's median disparity in pixels; nothing if the box holds no subject.
    std::optional<float> disparity() const { return disparity_; }
    /// The left eye's subject on a transparent ground, in host memory.
    Image<Rgba> subject() const;

private:
    Device device_;
    GrabCut cutter_;
    ImagePool<Rgba> eyes_;
    Cached<std::pair<std::vector<Revision>, ViewBox>, Frame> dimmed_;

    // The last cut's picture and results.
    SharedImage<Rgba> picture_;
    Image<Grey> host_mask_;
    std::optional<float> disparity_;
};

/// Where the left eye sees what a view shows in the box. `map` is the left eye's, in host memory.
Rect box_in_left_eye(const ViewBox& seen, ImageView<const Disparity> map);

}  // namespace midview
