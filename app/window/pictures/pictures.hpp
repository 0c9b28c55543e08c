// Turns a frame into the textures that the window shows, doing no more than what has changed calls for.
#pragma once

#include "app/window/pictures/cut_out.hpp"
#include "app/window/pictures/scene_layers.hpp"
#include "app/window/pictures/truth.hpp"
#include "app/window/screen/blitter.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {

/// Everything that the textures depend on.
struct PictureRequest {
    Pipeline::Input frame;
    Settings settings;
    std::optional<Settings> held;    ///< What the left side of the wipe is made with.
    float wipe = 0.5f;               ///< The share of the width that the held settings get.
    std::optional<ViewBox> cut_box;  ///< Around a subject to cut out.
    Layer layer = Layer::picture;
    bool previews = false;  ///< Whether the small disparity and occlusion pictures are in sight.
    bool measure = false;   ///< Whether to hold the picture against the truth.

    bool operator==(const PictureRequest&) const = default;
};

/// The textures last until the next request.
struct PictureSet {
    TextureView shown;    ///< The layer asked for, wiped if need be.
    std::string absence;  ///< Why there is no such layer.
    TextureView picture;
    TextureView disparity;
    TextureView occlusions;
    std::optional<double> psnr;
    std::optional<double> held_psnr;
    std::string no_truth;                    ///< Why a measurement that was asked for was not made.
    std::optional<float> cut_out_disparity;  ///< If the box holds a subject.
};

inline constexpr const char* kNoCutOut = "there is no cut-out; Shift+drag a box around a subject first";

struct PointInScene {
    float disparity = 0;
    std::optional<float> confidence;  ///< From 0 to 1.
};

class Pictures {
public:
    /// The back end is the one that `device` was opened for, and it replaces that of every request.
    Pictures(const Device& device, const BackendSettings& backend);

    /// If this throws, the set is empty.
    void make(const PictureRequest& request, const SourceInfo& source, Truth& truth);
    /// Frees all that earlier requests have made it allocate. If this throws, it must not be used again.
    void start_afresh();
    const PictureRequest& request() const { return request_; }
    const PictureSet& set() const { return set_; }

    /// The shown texture's pixels, in host memory of its size. It waits.
    void read_shown(ImageView<Rgb> to);
    /// What lies at a pixel of the shown texture. It waits for the device.
    std::optional<PointInScene> probe(int x, int y);
    /// What a part of the shown texture covers; nothing if its middle is on a black bar.
    std::optional<ViewBox> box_in_scene(Rect part);
    /// On a transparent ground. The set must have a `cut_out_disparity`.
    Image<Rgba> cut_out() const { return current_->cut_out->subject(); }

    /// Returns the last picture of the present settings, or null if they gave none.
    const Picture* picture() const { return current_->picture.get(); }
    Pipeline& pipeline() { return current_->pipeline; }

private:
    /// One way from the frame to a layer. A wipe has two.
    struct Lane {
        explicit Lane(const Device& device) : pipeline(device), layers(device) {}

        void process(const PictureRequest& request, const ResolvedSettings& settings, const Truth* truth);
        TextureView texture(Layer layer, std::int64_t frame_index);

        Pipeline pipeline;
        SceneLayers layers;
        ErrorMeter meter;
        std::optional<CutOut> cut_out;
        std::shared_ptr<const Picture> picture;
        std::optional<double> psnr;
    };

    ResolvedSettings resolved(Settings settings) const;
    TextureView wipe(TextureView left, TextureView right);
    /// The one whose picture is shown at that column.
    Lane& lane_at(int x) { return held_ && x < wipe_column(set_.shown.size.width) ? *held_ : *current_; }
    int wipe_column(int width) const { return int(request_.wipe * float(width)); }

    Device device_;
    BackendSettings backend_;
    std::unique_ptr<Lane> current_;
    std::unique_ptr<Lane> held_;
    Blitter blitter_;
    Offscreen wiped_;
    Offscreen copied_;
    PictureRequest request_;
    PictureSet set_;
};

}  // namespace midview
