// How two eyes share one picture: what names and tags say of it, and the cut itself.
#pragma once

#include <optional>
#include <string>

#include "media/decoded_frame.hpp"
#include "media/read/source_settings.hpp"

namespace midview {

struct Packing {
    Layout layout = Layout::sbs;
    bool size_stated = false;  ///< Otherwise `sbs` and `tb` leave open whether the eyes are squeezed to half.
    bool right_first = false;
    /// Set, to words such as "an anaglyph", for a picture that cannot be split.
    const char* unusable = nullptr;
};

/// Whether they differ at most in being full or half size.
bool same_axis(Layout a, Layout b);

/// From the extension, or from words such as "hsbs" and endings such as "-rl".
std::optional<Packing> packing_from_name(const std::string& path);

/// A picture as a reader gives it, before it is split.
struct DecodedPicture {
    Raster raster;
    Lattice upright;
    double pixel_aspect = 1;  ///< Width over height, once upright.
    std::optional<Packing> tag = {};
    Raster second_view = {};                ///< The right eye of an MPO; otherwise of no size.
    std::optional<bool> is_right_eye = {};  ///< Where eyes alternate and the stream says which this is.
    double time = 0;
    double duration = 0;
};

/// With square pixels. A picture is only ever stretched, so that no detail is lost.
Size display_size(Size stored, double pixel_aspect);

/// A frame from two whole pictures.
DecodedFrame pair_up(const DecodedPicture& left, const DecodedPicture& right);

/// Settles an unstated size: a still is full size, and a video is judged by its shape.
Layout sized_layout(const DecodedPicture& picture, const Packing& packing, bool video);

/// The first half, row or column becomes the left eye. Not for `frames`.
DecodedFrame split(const DecodedPicture& picture, Layout layout);

}  // namespace midview
