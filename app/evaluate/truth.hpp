// Finds the true view, where one is known, and measures a picture against it.
#pragma once

#include <array>
#include <string>

#include "core/pool.hpp"
#include "media/read/source.hpp"
#include "render/picture.hpp"
#include "render/settings.hpp"

namespace midview {

using Palette = std::array<Rgba, 256>;

/// Returns the colours from black through red and yellow to white.
const Palette& error_palette();

/// The difference, averaged over the channels, at which the error map is white.
inline constexpr int kFullErrorLevels = 48;

/// The true view of a frame, in host memory.
struct TrueView {
    SharedImage<Rgb> pixels;
    std::string absence;  ///< Why there is no true view. It is empty if there is one.
};

/// Finds true views: in a photograph, sequence or video that was taken from the viewpoint, or else in the demo scene.
class GroundTruth {
public:
    /// Throws if the file cannot be read. Without a file, only the demo has a ground truth.
    explicit GroundTruth(const std::string& path = "");

    /// Returns the true view for a picture of that size, or why there is none. Throws if the file is damaged.
    TrueView find(const DecodedFrame& frame, const SourceInfo& source, const RenderSettings& settings, Size picture);
    /// Returns why these settings have no true view, as far as that is known without reading one, or an empty text.
    std::string obstacle(const DecodedFrame& frame, const SourceInfo& source, const RenderSettings& settings) const;
    bool has_file() const { return file_ != nullptr; }
    /// Describes the file, of which there must be one.
    const SourceInfo& file_info() const { return file_->info(); }

private:
    /// Makes `read_` the file's frame of that number. Returns false if the file ends before it.
    bool read(std::int64_t index);

    std::unique_ptr<Source> file_;
    std::optional<std::int64_t> read_index_;
    SharedImage<Rgb> read_;
    ImagePool<Rgb> demo_views_;
};

struct PictureError {
    double psnr = 0;        ///< In dB.
    SharedImage<Rgba> map;  ///< Each pixel's error in the colours of error_palette(), in host memory.
};

class ErrorMeter {
public:
    /// Compares a picture with a true view of its size. It reads the picture back, which waits for the GPU.
    PictureError measure(const Picture& picture, ImageView<const Rgb> truth);
    /// Compares two pictures of one size in host memory.
    PictureError compare(ImageView<const Rgb> pixels, ImageView<const Rgb> truth);

private:
    Image<Rgb> pixels_;
    ImagePool<Rgba> maps_;
};

}  // namespace midview
