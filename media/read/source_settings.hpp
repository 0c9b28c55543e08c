// How an input is to be read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "core/parameters.hpp"

namespace midview {

enum class Layout { automatic, sbs, half_sbs, tb, half_tb, rows, columns, frames };

/// As --layout takes it.
std::string layout_name(Layout layout);

/// Counted from 0; `end` is the first frame that is left out.
struct FrameRange {
    int first = 0;
    std::optional<int> end;

    bool operator==(const FrameRange&) const = default;
};

enum class Decoder { automatic, nvdec, software };

struct CameraSettings {
    enum class Format { automatic, mjpeg, yuyv };

    Size size;       ///< The camera's own choice if empty.
    float rate = 0;  ///< Likewise if 0.
    Format format = Format::automatic;

    bool operator==(const CameraSettings&) const = default;
};

/// Read when a source is opened: to apply a change, open it again.
struct SourceSettings {
    Layout layout = Layout::automatic;
    bool swap_eyes = false;
    FrameRange frames;
    std::vector<std::string> disparity_files;  ///< The left eye's maps and perhaps the right eye's.
    float sequence_rate = 30;
    Decoder decoder = Decoder::automatic;
    bool skip_damage = false;
    CameraSettings camera;
    Size demo_size = {960, 540};
    /// No flag: for a command that needs one eye only. A picture with no sign of a second then serves as both.
    bool allow_flat = false;

    void declare(Parameters& parameters);
    bool operator==(const SourceSettings&) const = default;
};

}  // namespace midview
