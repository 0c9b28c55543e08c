// Cuts out the subject in a box that the user drew on any view.
#pragma once

#include <optional>

#include "render/picture.hpp"
#include "tools/cut/grab_cut.hpp"

namespace midview {

/// A subject that has been cut out of a frame.
struct CutOut {
    /// The frame with its background dimmed in both eyes, so that every view that is drawn from it shows the cut-out.
    Frame dimmed;
    SharedImage<Rgba> left_eye;      ///< The left eye before it was dimmed, on the device.
    SharedImage<Grey> mask;          ///< The subject in the left eye, in host memory.
    std::optional<float> disparity;  ///< The subject's median disparity in pixels, if the box holds a subject.

    /// Returns the left eye's subject on a transparent background, in host memory.
    Image<Rgba> subject(const Device& device) const;
};

class SubjectCutter {
public:
    explicit SubjectCutter(const Device& device) : device_(device), grab_cut_(device) {}

    /// Cuts the subject in `box` out of a frame that has both eyes' maps. If the frame's images or the box differ from
    /// the last call's, it runs GrabCut and waits for the device.
    CutOut cut(const Frame& frame, const ViewBox& box);

private:
    Device device_;
    GrabCut grab_cut_;
    ImagePool<Rgba> eyes_;
    Cached<std::pair<std::vector<Revision>, ViewBox>, CutOut> last_;
};

/// Returns the box in which the left eye sees what a view shows in `seen`. `map` is the left eye's, in host memory.
Rect box_in_left_eye(const ViewBox& seen, ImageView<const Disparity> map);

}  // namespace midview
