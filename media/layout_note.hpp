// No stereo tag tells half size from full, so a video that we write also names its layout in a line of text.
#pragma once

#include <optional>
#include <string>

#include "media/ffmpeg.hpp"
#include "media/source_settings.hpp"

namespace midview {

/// Before the header is written. `size` is that of the coded pictures.
void write_layout_note(AVFormatContext& format, Layout layout, Size size);

/// Converters copy such text unread, so it counts only for pictures that still have the size that it names.
std::optional<Layout> read_layout_note(const AVFormatContext& format, Size size);

}  // namespace midview
