// A synthesizer is one way of drawing new views from source views. Every synthesizer has the same shape: the device
// writes a plan with one texel for each pixel of each view, a warp pass paints the pixels that the plan settles, and a
// fill pass paints the occlusions under an early-Z mask.
#pragma once

#include <span>
#include <tuple>

#include "core/cached.hpp"
#include "core/gl/texture.hpp"
#include "render/display/layout.hpp"
#include "render/settings.hpp"

namespace midview {

struct Drawing;

/// The two passes that paint one kind of plan.
struct Passes {
    const char* warp_shader;  ///< A file in shaders/.
    const char* fill_shader;
    gl::Format plan_format;
    /// Paints the views' windows with a pixel stage that runs the same arithmetic as the two shaders.
    void (*paint)(const Device& device, const Drawing& drawing, ImageView<Rgba> picture);
};

/// A synthesizer's result. It holds the views' windows edge to edge, in the layout's grid.
struct Plan {
    Plan() = default;
    /// `entries` must start with the Disparity of the surface that a pixel mostly shows.
    template <class Entry>
    Plan(const Passes& painted_by, const SharedImage<Entry>& entries, SourceView matched_in, int window_column = 0)
        : passes(&painted_by),
          bytes(std::make_shared<SharedImage<Entry>>(entries),
                {reinterpret_cast<const std::byte*>(entries.data), entries.width * int(sizeof(Entry)), entries.height,
                 entries.stride * int(sizeof(Entry))}),
          first_column(window_column),
          reference(std::move(matched_in)) {}

    template <class Entry>
    ImageView<const Entry> entries() const {
        return {reinterpret_cast<const Entry*>(bytes.data), bytes.width / int(sizeof(Entry)), bytes.height,
                bytes.stride / int(sizeof(Entry))};
    }

    const Passes* passes = nullptr;
    SharedImage<std::byte> bytes;
    int first_column = 0;  ///< The column of entries at which the first window begins.
    SourceView reference;  ///< The view whose disparity map the plan was made from, at the source's scale.
};

/// Everything that a picture is painted from. The images lie on the device that made the plan.
struct Drawing {
    Frame frame;
    ViewLayout layout;
    std::vector<SourceView> sources;  ///< The frame's views as ViewScaler returns them.
    Plan plan;
    SharedImage<Rgba> painted;     ///< The views, if the device has painted them already.
    SharedImage<Disparity> depth;  ///< The view's depth, for a display that shows it.
    /// How the picture is composed of the views. If it is empty, the tiled views are the picture.
    std::optional<glsl::Composition> composition;
    SharedImage<Rgba> composed;  ///< The picture of that composition, if the device has made it already.

    /// With a camera array, each pair that is needed draws its run of views as a part. `painted` then holds their
    /// blend, and `plan` is the first part's.
    std::vector<Drawing> parts;
    int first_view = 0;  ///< For a part, the number of its first view in the whole.

    /// Returns the drawing that planned a view.
    const Drawing& part_with(int view) const {
        for (const Drawing& part : parts) {
            if (view >= part.first_view && view < part.first_view + part.layout.views.count) return part;
        }
        return *this;
    }
};

class Synthesizer {
public:
    virtual ~Synthesizer() = default;

    /// Returns whether the source views must have disparity maps.
    virtual bool needs_disparity() const = 0;
    /// Queues the plan for a drawing whose frame, layout and sources are set.
    virtual Plan plan(const Drawing& drawing, const RenderSettings& settings) = 0;
};

/// Two scaled source views on one row, in the form that pixel stages take.
struct SynthesisInputs {
    explicit SynthesisInputs(std::span<const SourceView> sources);

    StereoPair doubled;
    DisparityPair disparity;
};

/// Doubles a picture's width. Even columns are the picture's own, and odd ones are interpolated with an eight-tap
/// Lanczos window, so that one linear tap of the result resamples sharply.
void double_width(const Device& device, ImageView<const Rgba> eye, ImageView<Rgba> doubled);

/// Resizes an image of a frame's content to the views' scale, and crops it to the rows that the views read.
template <class T>
SharedImage<T> scale_to_views(const Device& device, const SharedImage<T>& image, const ViewLayout& layout,
                              ImagePool<T>& pool);

/// Prepares source views for synthesis, and keeps them while their images and the scale stay the same.
class ViewScaler {
public:
    /// Returns the frame's views after scale_to_views(), with their colours doubled in width.
    std::vector<SourceView> scale(const Device& device, const Frame& frame, const ViewLayout& layout);
    void clear() { scaled_.clear(); }

private:
    Cached<std::tuple<std::vector<Revision>, Size, int, int>, std::vector<SourceView>> scaled_;
    ImagePool<Rgba> colours_;
    ImagePool<Rgba> doubled_;
    ImagePool<Disparity> disparities_;
    ImagePool<Confidence> confidences_;
};

}  // namespace midview
