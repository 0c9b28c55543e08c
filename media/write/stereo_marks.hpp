// What a StereoTag is called in each of the places where a video can carry it.
#pragma once

extern "C" {
#include <libavutil/stereo3d.h>
}

#include <optional>

#include "media/sink.hpp"

namespace midview {

struct StereoMarks {
    AVStereo3DType message = AV_STEREO3D_2D;  ///< In the bitstream.
    const char* matroska_mode = nullptr;
    std::optional<Layout> note = {};  ///< See media/layout_note.hpp.
    bool interleaved = false;
};

constexpr StereoMarks marks_of(StereoTag tag) {
    switch (tag) {
        case StereoTag::none:
            break;
        case StereoTag::side_by_side:
            return {AV_STEREO3D_SIDEBYSIDE, "left_right", Layout::sbs};
        case StereoTag::half_side_by_side:
            return {AV_STEREO3D_SIDEBYSIDE, "left_right", Layout::half_sbs};
        case StereoTag::top_bottom:
            return {AV_STEREO3D_TOPBOTTOM, "top_bottom", Layout::tb};
        case StereoTag::half_top_bottom:
            return {AV_STEREO3D_TOPBOTTOM, "top_bottom", Layout::half_tb};
        case StereoTag::rows:
            return {.message = AV_STEREO3D_LINES, .matroska_mode = "row_interleaved_lr", .interleaved = true};
        case StereoTag::columns:
            return {.message = AV_STEREO3D_COLUMNS, .matroska_mode = "col_interleaved_lr", .interleaved = true};
        case StereoTag::checkerboard:
            return {.message = AV_STEREO3D_CHECKERBOARD, .matroska_mode = "checkerboard_lr", .interleaved = true};
    }
    return {};
}

}  // namespace midview
