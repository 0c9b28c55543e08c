// Tells from an output's name what kind of output it is.
#pragma once

#include <string>

namespace midview {

enum class OutputKind {
    still,  ///< One file that shows one instant. Any name that is of no other kind counts as this.
    sequence,
    video,
    animation,     ///< A GIF, WebP or APNG file that loops.
    pipe,          ///< Standard output or a named pipe.
    stream,        ///< A URL.
    video_device,  ///< A Video4Linux device, such as /dev/video2.
};

/// With `animate`, a .png or .webp file is an animation and not a still.
OutputKind output_kind(const std::string& output, bool animate = false);

/// Returns whether the name is a video device's but lies outside /dev, as a folder called "video1" does.
bool only_looks_like_a_device(const std::string& output);

/// Returns whether the path's extension is that of a video container that can be written.
bool is_video_name(const std::string& path);

inline bool holds_many_frames(OutputKind kind) {
    return kind != OutputKind::still;
}

/// Returns whether the output is watched as it is written, so that each picture must be sent at its time.
inline bool is_real_time(OutputKind kind) {
    return kind == OutputKind::stream || kind == OutputKind::video_device;
}

/// Returns whether another program takes the pictures as they are written.
inline bool is_live(OutputKind kind) {
    return kind == OutputKind::pipe || is_real_time(kind);
}

/// Returns the output's name for messages, without a URL's password, query values or RTMP stream key.
std::string shown_name(const std::string& output);

}  // namespace midview
