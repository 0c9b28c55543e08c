// The picture that a renderer has drawn, and what lies behind its pixels.
#pragma once

#include "render/synthesizer.hpp"

namespace midview {

/// A part of a view, in the pixels of the frame's content and with no convergence. It may reach past the content.
struct ViewBox {
    Rect box;
    float position = 0;  ///< The view's position between the eyes.

    bool operator==(const ViewBox&) const = default;
};

/// A Picture owns its pixels and the frame that it shows, so it stays intact while later frames are drawn. It must be
/// used and destroyed on its renderer's thread.
class Picture {
public:
    Picture(Device device, Drawing drawing) : device_(std::move(device)), drawing_(std::move(drawing)) {}
    virtual ~Picture() = default;

    virtual Size size() const = 0;
    /// Copies the pixels to host memory, and waits for them.
    virtual void read(ImageView<Rgb> to) const = 0;
    /// Like read(), but may return as soon as the copy is queued on the pipeline's device.
    virtual void queue_read(ImageView<Rgb> to) const { read(to); }
    /// Copies the occlusion mask to host memory: 255 where the fill pass painted, and 0 elsewhere.
    virtual void read_occlusions(ImageView<Grey> to) const = 0;
    /// Returns the pixels in the memory of the renderer's device, with the occlusion mask as alpha. The view is empty
    /// if they lie elsewhere.
    virtual ImageView<const Rgba> on_device() const { return {}; }
    /// Returns an opaque GL_TEXTURE_2D whose first row is the top one. Every renderer can give one.
    virtual unsigned texture() const = 0;
    /// Returns the occlusion mask as such a texture, in white on black.
    virtual unsigned occlusion_texture() const = 0;

    const Frame& frame() const { return drawing_.frame; }
    /// Returns the view whose disparity map the picture was planned from.
    const SourceView& reference() const { return drawing_.plan.reference; }

    /// Returns the disparity of what a pixel shows, in the source's pixels for each unit of position, or nothing on a
    /// black bar. It waits for the device.
    std::optional<float> disparity_at(int x, int y) const;
    /// Returns what a part of the picture covers in the view at that part's middle, or nothing if a bar lies there.
    std::optional<ViewBox> box_in_scene(Rect part) const;
    /// Changes `display` so that this disparity lies in the screen's plane, at this picture's depth strength.
    void converge_on(float disparity, DisplaySettings& display) const;

private:
    Device device_;
    Drawing drawing_;
};

}  // namespace midview
