// Frame packing: how two eyes share one picture, how a file's name declares that, and how the picture is split.
#pragma once

#include <optional>
#include <string>

#include "media/decoded_frame.hpp"
#include "media/read/source_settings.hpp"

namespace midview {

struct Packing {
    Layout layout = Layout::sbs;
    bool size_stated = false;  ///< If false, `sbs` and `tb` may mean either full or half size.
    bool right_first = false;
    /// If the picture cannot be split, this says what it is, such as "an anaglyph". Otherwise it is null.
    const char* unusable = nullptr;
};

/// Returns whether two layouts are equal apart from being full or half size.
bool same_axis(Layout a, Layout b);

/// Returns the packing that a name declares by its extension, a word such as "hsbs" or an ending such as "-rl".
std::optional<Packing> packing_from_name(const std::string& path);
/// Returns the projection that a name declares by a word such as "vr180" or "fisheye190", or else an unknown one.
Projection projection_from_name(const std::string& path);

/// Returns whether a name ends in the word RGBD, which marks a picture beside its depth.
bool is_rgbd_name(const std::string& path);

struct QuiltName {
    Size grid;
    double view_aspect = 0;  ///< It is 0 if the name does not state it.
};

/// Returns the quilt that a name declares by a word such as "qs8x6a0.75".
std::optional<QuiltName> quilt_from_name(const std::string& path);

/// A picture as a PictureReader returns it, before it is split into eyes. Times are in seconds.
struct DecodedPicture {
    Raster raster;
    Lattice upright;
    double pixel_aspect = 1;  ///< A pixel's width over its height, in the upright picture.
    std::optional<Packing> tag = {};
    Raster second_view = {};                ///< The right eye of an MPO or of MV-HEVC. It is empty for other files.
    std::optional<bool> is_right_eye = {};  ///< Set if eyes alternate and the stream labels each picture.
    double time = 0;
    double duration = 0;
    Projection projection = {};  ///< As the file's tags state it. Both eyes have the same.
    float convergence = 0;       ///< As DecodedFrame::convergence. It is set only with a second view.
    std::shared_ptr<const PhotoMetadata> metadata = {};
};

/// Returns the size with square pixels. A picture is only ever enlarged, so that no detail is lost.
Size display_size(Size stored, double pixel_aspect);

/// Returns a frame whose eyes are two whole pictures. Its size and times are those of `left`.
DecodedFrame pair_up(const DecodedPicture& left, const DecodedPicture& right);

/// Returns the packing's layout with full or half size decided. If the packing does not state the size, a still is full
/// size and a video's aspect ratio decides.
Layout resolve_layout_size(const DecodedPicture& picture, const Packing& packing, bool video);

/// Splits a picture without copying pixels. The first half, row or column becomes the left eye. `layout` must not be
/// `frames` or `automatic`.
DecodedFrame split(const DecodedPicture& picture, Layout layout);

/// Returns the blank rows that HDMI frame packing puts between the eyes of a picture of this size, such as the 45 rows
/// of 1920x2205. The result is empty for other sizes.
Rect frame_packing_gap(Size size);
/// Splits a picture into the eye above `gap` and an eye of the same size below it.
DecodedFrame split_around(const DecodedPicture& picture, Rect gap);

}  // namespace midview
