// Turns a frame into the textures that the window shows, repeating only the work that a change requires.
#pragma once

#include "app/evaluate/truth.hpp"
#include "app/window/pictures/layers.hpp"
#include "app/window/pictures/pipelines.hpp"
#include "app/window/screen/blitter.hpp"

namespace midview {

/// Everything that the textures depend on. A change to one of these members alone does not run the pipelines.
struct PictureRequest : RenderRequest {
    float wipe = 0.5f;        ///< The share of the width that the held settings get.
    bool difference = false;  ///< Whether the two sides' difference is shown, in place of the wipe.
    Layer layer = Layer::picture;
    bool previews = false;  ///< Whether the small disparity and occlusion pictures are shown.
    bool measure = false;   ///< Whether to score the picture.
    int truth = 0;          ///< Rises whenever the ground truth is replaced.

    const RenderRequest& rendered() const { return *this; }
    bool operator==(const PictureRequest&) const = default;
};

/// The score and the time of one set of settings.
struct Figures {
    std::optional<double> psnr;
    bool is_stand_in = false;  ///< Whether `psnr` is that of stand_in_psnr(), for want of a true view.
    std::optional<double> milliseconds;
};

/// What a Pictures object holds at present. The textures are that object's own, and it redraws them for each request.
struct PictureSet {
    TextureView shown;    ///< The requested layer, with the wipe if there is one.
    std::string absence;  ///< Why `shown` is empty, if it is.
    TextureView picture;
    TextureView disparity;
    TextureView occlusions;
    Figures figures;
    Figures held_figures;
    std::optional<double> psnr_between;      ///< The PSNR of one side of A/B against the other, with their difference.
    std::string no_truth;                    ///< Why a requested score is not against a true view.
    std::optional<float> cut_out_disparity;  ///< The subject's median disparity, if the box holds a subject.
};

inline constexpr const char* kNoCutOut = "there is no cut-out; Shift+drag a box around a subject first";

struct PointInScene {
    float disparity = 0;
    std::optional<float> confidence;  ///< From 0 to 1. It is unknown when matching in the new view.
};

class Pictures {
public:
    explicit Pictures(const Device& device);

    /// Starts or cancels the background's work, to suit the request.
    void pursue(const PictureRequest& wanted);
    /// Returns whether make() would change anything.
    bool outdated_by(const PictureRequest& wanted) const { return showable(wanted) != request_; }
    /// Makes the textures for a request or, if that is drawn in the background, for the last one that is finished. If
    /// this throws, the set is empty.
    void make(const PictureRequest& wanted, const SourceInfo& source, GroundTruth& truth);
    /// Frees the pipelines and all their buffers. If this throws, the object must not be used again.
    void release_buffers();
    /// Returns the request that the textures were made for.
    const PictureRequest& request() const { return request_; }
    const PictureSet& set() const { return set_; }

    /// Copies the shown texture to host memory of its size, waiting for the GPU.
    void read_shown(ImageView<Rgb> to) { read(set_.shown, to); }
    /// Returns the depth at a pixel of the shown texture, if it is known. It waits for the device.
    std::optional<PointInScene> probe(int x, int y);
    /// Returns the view and the box that a part of the shown texture covers, or nothing if its centre is on a black
    /// bar.
    std::optional<ViewBox> box_in_scene(Rect part);
    /// Returns the subject on a transparent background. The set must have a `cut_out_disparity`.
    Image<Rgba> cut_out() const { return rendered_.current.cut_out->subject(device_); }

    /// Returns the last picture of the present settings, or null if they gave none.
    const Picture* picture() const { return rendered_.current.picture.get(); }
    const std::string& drawn_with() const { return rendered_.drawn_with; }
    const RigReport& rig_report() const {
        return rendered_.rig ? *rendered_.rig : pipelines_->current().rig().report();
    }
    /// Returns the rig's report with the focus added, for which it may wait for the device.
    const RigReport& rig_report_with_focus() {
        return rendered_.rig ? *rendered_.rig : pipelines_->current().rig_report();
    }
    const BackgroundPipelines& background() const { return *background_; }
    const Device& device() const { return device_; }
    /// Waits until the queued pictures are complete.
    void finish() { pipelines_->current().renderer().finish(); }

private:
    /// Turns a rendering into layers. The A/B wipe has one on each side.
    struct Layers {
        explicit Layers(const Device& own) : device(own), painter(own) {}

        /// Returns the rendering's figures. Its score is against the true view if there is one, or else the stand-in.
        Figures measure(const Rendering& rendering, const std::optional<TrueView>& truth);
        TextureView texture(const Rendering& rendering, Layer layer, std::int64_t frame_index);

        Device device;
        LayerPainter painter;
        Cached<std::vector<Revision>, std::optional<double>> stand_in;
        ErrorMeter meter;
        std::optional<PictureError> error;
        gl::Texture error_texture;
    };

    /// Returns the request that is nearest to `wanted` and needs no wait for the background.
    PictureRequest showable(PictureRequest wanted) const;
    void render();
    PictureSet make_textures(const SourceInfo& source, GroundTruth& truth);
    TextureView wipe(TextureView left, TextureView right);
    /// Makes the set show where its shown texture differs from `held`.
    void show_difference(TextureView held, PictureSet& set);
    void read(TextureView texture, ImageView<Rgb> to);
    /// Returns the picture that is shown at column `x`.
    const Picture& picture_at(int x) const;
    int wipe_column(int width) const { return int(request_.wipe * float(width)); }

    Device device_;
    std::unique_ptr<Pipelines> pipelines_;
    Pipeline::Input foreground_frame_;  ///< The last frame that those have drawn.
    std::unique_ptr<BackgroundPipelines> background_;
    Renderings rendered_;
    std::exception_ptr failure_;  ///< Why the request has no renderings.
    std::unique_ptr<Layers> current_;
    std::unique_ptr<Layers> held_;
    Blitter blitter_;
    Offscreen wiped_;
    Offscreen copied_;
    ErrorMeter difference_meter_;
    gl::Texture difference_;
    PictureRequest request_;
    PictureSet set_;
};

}  // namespace midview
