// Writes pictures to any kind of output (output_kind.hpp), and encodes them on a thread of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/parameters.hpp"
#include "media/formats/still.hpp"
#include "media/read/source.hpp"
#include "media/write/output_kind.hpp"
#include "media/write/partial_film.hpp"

namespace midview {

enum class Codec { automatic, h264, hevc, av1, vp9, prores, ffv1 };

/// A video's chroma resolution: `half` is 4:2:0 (4:2:2 in ProRes) and `full` is 4:4:4.
enum class Chroma { automatic, half, full };

/// What goes through a pipe. `automatic` is what a named pipe's extension says, or else Y4M.
enum class PipeFormat { automatic, y4m, rgb, nut, mpegts };

struct SinkSettings {
    PipeFormat format = PipeFormat::automatic;
    Codec codec = Codec::automatic;
    std::string encoder = "auto";      ///< "auto", "nvenc", "software", or the name of one of FFmpeg's encoders.
    std::string encoder_options = {};  ///< FFmpeg's options, as KEY=VALUE,KEY=VALUE.
    int quality = kDefaultQuality;
    Chroma chroma = Chroma::automatic;  ///< `automatic` means `full` for interleaved eyes and `half` otherwise.
    bool audio = true;
    bool subtitles = true;
    MetadataSettings metadata = {};
    bool animate = false;  ///< As in output_kind().

    // The caller sets these, which are not parameters.
    bool never_waits =
        false;  ///< The caller keeps the pace itself, and a live output that falls behind drops pictures.
    std::string fingerprint = {};             ///< A video keeps this text of up to 26 letters, for read_partial_film().
    std::optional<PartialFilm> resumed = {};  ///< A video starts with this film's pictures, and then replaces it.

    void declare(Parameters& parameters);
    /// Declares only what a live output uses.
    void declare_live(Parameters& parameters);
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
        : index(frame_index), time(seconds), duration(length), sound_time(seconds) {}
    FrameTiming(const DecodedFrame& frame) : FrameTiming(frame.index, frame.time, frame.duration) {
        metadata = frame.metadata;
    }

    std::int64_t index;  ///< It gives a sequence's file its number.
    double time;         ///< In seconds. A video and its sound start at the time of its first picture.
    double duration;
    /// The source's time, whose sound goes with the picture, or nothing for silence. It differs from `time` only in a
    /// live output whose source is paused or sought.
    std::optional<double> sound_time;
    std::shared_ptr<const PhotoMetadata> metadata;  ///< That of the photograph which the picture shows, if any.
};

/// Returns whether the source is a camera or a network stream, whose frames come whether or not they are read.
inline bool is_real_time(const SourceInfo& source) {
    return source.live && !source.download && source.files.empty();
}

/// Thrown when the program that reads a pipe has closed it, which is no failure.
class ReaderGone : public Error {
public:
    explicit ReaderGone(const std::string& name) : Error("the reader of {} has gone", name) {}
};

/// Throws a UsageError unless `path` names something that a Sink can write.
void require_sink_name(const std::string& path);

/// An output that one thread feeds with pictures. Destroying it without finish() keeps the frames written so far; an
/// unfinished video or animation is kept as NAME.partial.EXT.
class Sink {
public:
    /// The path's name selects the kind of output. Throws at once if the output cannot be written or would replace an
    /// input. `source` supplies the frame rate, the sound and the extras. On a CUDA device, NVENC encodes video if it
    /// can.
    Sink(const std::string& path, const SinkSettings& settings, const SourceInfo& source, const Device& device,
         StereoTag tag = StereoTag::none);
    ~Sink();

    /// Queues a picture that `fill` draws into host memory. Waits while the queue is full, and rethrows any failure of
    /// the encoder. For a stream or a video device, it also waits until the picture is due. A live output does not hold
    /// up a source that runs in real time, and drops its oldest queued picture instead.
    void write(Size size, const FrameTiming& timing, const std::function<void(ImageView<Rgb>)>& fill);
    void write(ImageView<const Rgb> picture, const FrameTiming& timing);
    /// Like write(), for a picture that is complete only when the device has run the work that `queue_fill` gives it.
    void write_queued(Size size, const FrameTiming& timing, const std::function<void(ImageView<Rgb>)>& queue_fill);
    /// Queues a source frame's unprocessed eyes, side by side.
    void write_eyes(const DecodedFrame& frame, const FrameTiming& timing);

    /// Returns whether a stream has lost its receiver, and is trying to reach it again.
    bool is_lost() const;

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

    // These two may be called from any thread.
    /// Makes the writer stop waiting for a receiver that takes nothing.
    virtual void cancel() {}
    virtual bool is_lost() const { return false; }
};

/// Opens a still, or a sequence whose files are numbered as the source's are.
std::unique_ptr<PictureWriter> open_still_writer(const std::string& path, const SinkSettings& settings,
                                                 const SourceInfo& source, StereoTag tag);

/// Opens a video file. The codec is checked at once, but the encoder starts with the first picture.
std::unique_ptr<PictureWriter> open_video_writer(const std::string& path, const SinkSettings& settings,
                                                 const SourceInfo& source, const Device& device, StereoTag tag);

std::unique_ptr<PictureWriter> open_animation_writer(const std::string& path, const SinkSettings& settings,
                                                     StereoTag tag);

/// Opens a pipe or a stream. The settings are checked at once, but the first picture makes the connection.
std::unique_ptr<PictureWriter> open_live_writer(const std::string& output, const SinkSettings& settings,
                                                const SourceInfo& source, const Device& device, StereoTag tag);

std::unique_ptr<PictureWriter> open_device_writer(const std::string& path, const SourceInfo& source);

}  // namespace midview
