// The true view, where one is known, and how far a picture is from it.
#pragma once

#include <string>

#include "app/window/screen/blitter.hpp"
#include "core/gl/texture.hpp"
#include "media/read/source.hpp"
#include "render/picture.hpp"
#include "render/settings.hpp"

namespace midview {

/// The difference, averaged over the channels, at which the error map is white.
inline constexpr int kFullErrorLevels = 48;

/// A photograph, sequence or video taken from the viewpoint, or else the demo scene's own view.
class Truth {
public:
    /// Throws if the file cannot be read. Without one, only the demo has a truth.
    explicit Truth(const std::string& path = "");

    /// Points `view()` at the true view of that frame. Returns why there is none, or else an empty text.
    std::string find(const DecodedFrame& frame, const SourceInfo& source, const RenderSettings& settings);
    ImageView<const Rgb> view() const { return view_; }
    bool has_file() const { return file_ != nullptr; }

private:
    std::string read(std::int64_t index);

    std::unique_ptr<Source> file_;
    std::optional<std::int64_t> read_index_;
    Image<Rgb> view_;
};

class ErrorMeter {
public:
    /// Of two pictures of one size, in dB. It waits for the picture, so it is only called while someone is looking.
    double measure(const Picture& picture, ImageView<const Rgb> truth);
    /// Of the last measurement.
    TextureView error_map();

private:
    Image<Rgb> pixels_;
    Image<Rgba> errors_;
    gl::Texture texture_;
};

}  // namespace midview
