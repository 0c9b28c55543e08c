// The settings that say how an input is read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "core/parameters.hpp"
#include "core/projection.hpp"

namespace midview {

enum class Layout { automatic, sbs, half_sbs, tb, half_tb, rows, columns, frames, checker, rgbd };

/// Returns the layout's name as --layout spells it.
std::string layout_name(Layout layout);
/// Returns the projection's name as --input-projection spells it.
std::string projection_name(Projection::Kind kind);

/// The frames [first, end), counted from 0. Without `end`, the range runs to the end of the source.
struct FrameRange {
    int first = 0;
    std::optional<int> end;

    bool operator==(const FrameRange&) const = default;
};

enum class Decoder { automatic, nvdec, software };
enum class Deinterlace { automatic, on, off };

struct CameraSettings {
    enum class Format { automatic, mjpeg, yuyv };

    Size size;       ///< If it is empty, the camera chooses the size.
    float rate = 0;  ///< If it is 0, the rate is the nearest to 30 that the camera has.
    Format format = Format::automatic;

    bool operator==(const CameraSettings&) const = default;
};

/// A source reads these settings when it is opened, so a change needs a new source.
struct SourceSettings {
    Layout layout = Layout::automatic;
    bool swap_eyes = false;
    Projection::Kind projection = Projection::Kind::unknown;
    bool crop_mount = true;
    FrameRange frames;
    /// How many frames after the left input the right one starts. If it is empty, the footage decides.
    std::optional<int> sync;
    std::vector<std::string> disparity_files;  ///< The left eye's maps, optionally followed by the right eye's.
    std::string depth_map;
    bool near_is_dark = false;
    bool cameras = false;  ///< Whether the inputs are the cameras of an array.
    Size camera_grid;      ///< If it is empty, the cameras stand in one row.
    float sequence_rate = 30;
    Decoder decoder = Decoder::automatic;
    Deinterlace deinterlace = Deinterlace::automatic;
    bool skip_damage = false;
    CameraSettings camera;
    Size demo_size = {960, 540};
    /// Commands that need only one eye set this; it has no flag. A 2D picture then serves as both eyes.
    bool allow_flat = false;
    int sample_bits = 0;  ///< How many low bits of a still's 16-bit samples are used, or 0 to detect that.
    /// An export sets this if its output will hold a still's colour profile. Otherwise stills are converted to sRGB.
    bool keep_profile = false;
    /// Whatever needs the cameras' own pixels sets this. Projections and mounts are then ignored, and have no flags.
    bool as_stored = false;

    void declare(Parameters& parameters);
    bool operator==(const SourceSettings&) const = default;
};

}  // namespace midview
