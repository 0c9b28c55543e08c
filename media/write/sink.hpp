// Writes pictures to a still, a numbered sequence or a video, and encodes them on a thread of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/parameters.hpp"
#include "media/formats/still.hpp"
#include "media/read/source.hpp"
#include "media/write/partial_film.hpp"

namespace midview {

enum class Codec { automatic, h264, hevc, av1, vp9, prores, ffv1 };

/// A video's chroma resolution: `half` is 4:2:0 (4:2:2 in ProRes) and `full` is 4:4:4.
enum class Chroma { automatic, half, full };

struct SinkSettings {
    Codec codec = Codec::automatic;
    std::string encoder = "auto";      ///< "auto", "nvenc", "software", or the name of one of FFmpeg's encoders.
    std::string encoder_options = {};  ///< FFmpeg's options, as KEY=VALUE,KEY=VALUE.
    int quality = kDefaultQuality;
    Chroma chroma = Chroma::automatic;  ///< `automatic` means `full` for interleaved eyes and `half` otherwise.
    bool audio = true;
    bool subtitles = true;
    MetadataSettings metadata = {};

    // An export sets these two, which are not parameters.
    std::string fingerprint = {};             ///< A video keeps this text of up to 26 letters, for read_partial_film().
    std::optional<PartialFilm> resumed = {};  ///< A video starts with this film's pictures, and then replaces it.

    void declare(Parameters& parameters);
};

/// How the written pictures pack two eyes. It sets the output's stereo metadata.
struct StereoTag {
    enum Kind { none, side_by_side, half_side_by_side, top_bottom, half_top_bottom, rows, columns, checkerboard };

    StereoTag(Kind packing = none, bool reversed = false) : kind(packing), right_first(reversed) {}
    bool is_interleaved() const { return kind == rows || kind == columns || kind == checkerboard; }
    /// Returns the packing that a reader should find, or nothing for `none`.
    std::optional<Packing> packing() const;

    Kind kind;
    bool right_first;
};

/// A picture's number, time and duration in its source.
struct FrameTiming {
    FrameTiming(std::int64_t frame_index, double seconds, double length)
        : index(frame_index), time(seconds), duration(length) {}
    FrameTiming(const DecodedFrame& frame) : FrameTiming(frame.index, frame.time, frame.duration) {
        metadata = frame.metadata;
    }

    std::int64_t index;  ///< It gives a sequence's file its number.
    double time;         ///< In seconds. A video and its sound start at the time of its first picture.
    double duration;
    std::shared_ptr<const PhotoMetadata> metadata;  ///< That of the photograph which the picture shows, if any.
};

/// Returns whether the path's extension is that of a video container that can be written.
bool is_video_name(const std::string& path);
/// Throws a UsageError unless `path` names a still, sequence or video that a Sink can write.
void require_sink_name(const std::string& path);

/// An output that one thread feeds with pictures. Destroying it without finish() keeps the frames written so far; an
/// unfinished video is kept as NAME.partial.EXT.
class Sink {
public:
    /// The path's name selects the kind of output. Throws at once if the output cannot be written or would replace an
    /// input. `source` supplies the frame rate, the sound and the extras. On a CUDA device, NVENC encodes video if it
    /// can.
    Sink(const std::string& path, const SinkSettings& settings, const SourceInfo& source, const Device& device,
         StereoTag tag = StereoTag::none);
    ~Sink();

    /// Queues a picture that `fill` draws into host memory. Waits while the queue is full, and rethrows any failure of
    /// the encoder.
    void write(Size size, const FrameTiming& timing, const std::function<void(ImageView<Rgb>)>& fill);
    void write(ImageView<const Rgb> picture, const FrameTiming& timing);
    /// Queues a source frame's unprocessed eyes, side by side.
    void write_eyes(const DecodedFrame& frame, const FrameTiming& timing);

    /// Waits for the encoder and gives the output its final name. The sound stops with the last picture, or runs to its
    /// own end if `with_remaining_sound` is set.
    void finish(bool with_remaining_sound = false);

private:
    class Worker;
    std::unique_ptr<Worker> worker_;
};

/// The encoder behind a Sink. It writes pictures to one output on the calling thread.
class PictureWriter {
public:
    virtual ~PictureWriter() = default;

    virtual void write(ImageView<const Rgb> picture, const FrameTiming& timing) = 0;
    virtual void finish(bool /*with_remaining_sound*/) {}
    /// Saves what can be saved and tells the user where. It is called if finish() was not, or has failed.
    virtual void abandon() {}
};

/// Opens a still, or a sequence whose files are numbered as the source's are.
std::unique_ptr<PictureWriter> open_still_writer(const std::string& path, const SinkSettings& settings,
                                                 const SourceInfo& source, StereoTag tag);

/// Opens a video file. The codec is checked at once, but the encoder starts with the first picture.
std::unique_ptr<PictureWriter> open_video_writer(const std::string& path, const SinkSettings& settings,
                                                 const SourceInfo& source, const Device& device, StereoTag tag);

}  // namespace midview
