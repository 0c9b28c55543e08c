// Reads back an unfinished video, so that an export can go on from it without encoding its pictures again.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

struct AVCodecContext;
struct AVPacket;
struct AVStream;

namespace midview {

class Muxer;

struct PartialFilm {
    std::string path;
    std::string fingerprint = {};  ///< It starts with SinkSettings::fingerprint, and is empty if the film has none.
    std::int64_t frames = 0;       ///< How many pictures can be kept. The film's last is never among them.
    double last_time = 0;          ///< When the last of those is shown, in seconds after the first.
    double start = 0;              ///< The time of the first picture in its source, which the export fills in.
};

/// Scans a film's packets. Throws an Error if it cannot be read.
PartialFilm read_partial_film(const std::string& path);

/// Stores the fingerprint of an export, followed by that of its encoder. Call it before the header is written.
void write_fingerprint(Muxer& muxer, AVStream& video, const std::string& fingerprint, const AVCodecContext& encoder);

/// Passes the packets of the pictures that are kept to `take`, in the form and the time base in which `encoder` gives
/// its own. Throws an Error if another encoder made them, and Interrupted after a caught signal.
void copy_partial_film(const PartialFilm& film, const AVCodecContext& encoder,
                       const std::function<void(AVPacket&)>& take);

}  // namespace midview
