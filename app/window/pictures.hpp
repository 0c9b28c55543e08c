// Turns a frame into the textures that the window shows, doing no more than what has changed calls for.
#pragma once

#include "app/window/blitter.hpp"
#include "app/window/offscreen.hpp"
#include "app/window/scene_layers.hpp"
#include "app/window/truth.hpp"

namespace midview {

/// Everything that the textures depend on.
struct PictureRequest {
    Pipeline::Frame frame;
    Settings settings;
    std::optional<Settings> held;  ///< What the left side of the wipe is made with.
    float wipe = 0.5f;             ///< The share of the width that the held settings get.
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
    std::string no_truth;  ///< Why a measurement that was asked for was not made.
};

struct PointInScene {
    float disparity = 0;
    std::optional<float> confidence;  ///< From 0 to 1.
};

class Pictures {
public:
    /// Of the settings, only the back end is kept; it holds for every request.
    Pictures(const Device& device, const Settings& settings);

    /// If this throws, the set is empty.
    void make(const PictureRequest& request, const SourceInfo& source, Truth& truth);
    const PictureRequest& request() const { return request_; }
    const PictureSet& set() const { return set_; }

    /// The shown texture's pixels, in host memory of its size. It waits.
    void read_shown(ImageView<Rgb> to);
    /// What lies at a pixel of the shown texture. It waits for the device.
    std::optional<PointInScene> probe(int x, int y);

    Pipeline& pipeline() { return current_.pipeline; }

private:
    /// One way from the frame to a layer. A wipe has two.
    struct Lane {
        Lane(const Device& device, const Settings& settings) : pipeline(device, settings), layers(device) {}

        void process(const Pipeline::Frame& frame, const Settings& settings, const Truth* truth);
        TextureView texture(Layer layer, std::int64_t frame_index);

        Pipeline pipeline;
        SceneLayers layers;
        ErrorMeter meter;
        const Picture* picture = nullptr;
        std::optional<double> psnr;
    };

    TextureView wipe(TextureView left, TextureView right);
    int wipe_column(int width) const { return int(request_.wipe * float(width)); }

    Lane current_;
    std::unique_ptr<Lane> held_;
    Blitter blitter_;
    Offscreen wiped_;
    Offscreen copied_;
    PictureRequest request_;
    PictureSet set_;
};

}  // namespace midview
