// Turns a frame into the textures that the window shows, repeating only the work that a change requires.
#pragma once

#include "app/window/pictures/cut_out.hpp"
#include "app/window/pictures/layers.hpp"
#include "app/window/pictures/truth.hpp"
#include "app/window/screen/blitter.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {

/// Everything that the textures depend on.
struct PictureRequest {
    Pipeline::Input frame;
    Settings settings;
    std::optional<Settings> held;    ///< The settings on the left of the A/B wipe.
    float wipe = 0.5f;               ///< The share of the width that the held settings get.
    std::optional<ViewBox> cut_box;  ///< The box around a subject to cut out.
    Layer layer = Layer::picture;
    bool previews = false;  ///< Whether the small disparity and occlusion pictures are shown.
    bool measure = false;   ///< Whether to compare the picture with the ground truth.

    bool operator==(const PictureRequest&) const = default;
};

/// What a Pictures object holds at present. The textures are that object's own, and it redraws them for each request.
struct PictureSet {
    TextureView shown;    ///< The requested layer, with the wipe if there is one.
    std::string absence;  ///< Why `shown` is empty, if it is.
    TextureView picture;
    TextureView disparity;
    TextureView occlusions;
    std::optional<double> psnr;
    std::optional<double> held_psnr;
    std::string no_truth;                    ///< Why a requested measurement was not made.
    std::optional<float> cut_out_disparity;  ///< The subject's median disparity, if the box holds a subject.
};

inline constexpr const char* kNoCutOut = "there is no cut-out; Shift+drag a box around a subject first";

struct PointInScene {
    float disparity = 0;
    std::optional<float> confidence;  ///< From 0 to 1. It is unknown when matching in the new view.
};

class Pictures {
public:
    /// The back end is the one that `device` was opened for, and it replaces that of every request.
    Pictures(const Device& device, const BackendSettings& backend);

    /// Makes the textures for a request. If this throws, the set is empty.
    void make(const PictureRequest& request, const SourceInfo& source, GroundTruth& truth);
    /// Frees the pipelines and all their buffers. If this throws, the object must not be used again.
    void release_buffers();
    const PictureRequest& request() const { return request_; }
    const PictureSet& set() const { return set_; }

    /// Copies the shown texture to host memory of its size, waiting for the GPU.
    void read_shown(ImageView<Rgb> to);
    /// Returns the depth at a pixel of the shown texture, if it is known. It waits for the device.
    std::optional<PointInScene> probe(int x, int y);
    /// Returns the view and the box that a part of the shown texture covers, or nothing if its centre is on a black
    /// bar.
    std::optional<ViewBox> box_in_scene(Rect part);
    /// Returns the subject on a transparent background. The set must have a `cut_out_disparity`.
    Image<Rgba> cut_out() const { return current_->cut_out->subject(device_); }

    /// Returns the last picture of the present settings, or null if they gave none.
    const Picture* picture() const { return current_->picture.get(); }
    Pipeline& pipeline() { return current_->pipeline; }

private:
    /// A pipeline, with all that turns its picture into layers. The A/B wipe has one on each side.
    struct Branch {
        explicit Branch(const Device& device) : pipeline(device), layers(device) {}

        /// Draws the picture, and measures it against `truth` unless that is empty.
        void process(const PictureRequest& request, const ResolvedSettings& settings, ImageView<const Rgb> truth);
        TextureView texture(Layer layer, std::int64_t frame_index);

        Pipeline pipeline;
        LayerPainter layers;
        ErrorMeter meter;
        std::optional<SubjectCutter> cutter;
        gl::Texture error_texture;

        // process() leaves its results here.
        Frame frame;  ///< The frame before a cut-out has dimmed it.
        std::optional<CutOut> cut_out;
        std::shared_ptr<const Picture> picture;
        std::optional<PictureError> error;
    };

    ResolvedSettings resolved(Settings settings) const;
    TextureView wipe(TextureView left, TextureView right);
    /// Returns the branch whose picture is shown at column `x`.
    Branch& branch_at(int x) { return held_ && x < wipe_column(set_.shown.size.width) ? *held_ : *current_; }
    int wipe_column(int width) const { return int(request_.wipe * float(width)); }

    Device device_;
    BackendSettings backend_;
    std::unique_ptr<Branch> current_;
    std::unique_ptr<Branch> held_;
    Blitter blitter_;
    Offscreen wiped_;
    Offscreen copied_;
    PictureRequest request_;
    PictureSet set_;
};

}  // namespace midview
