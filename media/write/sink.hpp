// Pictures to a still, a numbered sequence or a video, encoded on a thread of their own.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/parameters.hpp"
#include "media/formats/still.hpp"
#include "media/read/source.hpp"

namespace midview {

enum class Codec { automatic, h264, hevc, av1, vp9, prores, ffv1 };

/// The resolution of a video's colour.
enum class Chroma { automatic, half, full };

struct SinkSettings {
    Codec codec = Codec::automatic;
    int quality = kDefaultQuality;
    Chroma chroma = Chroma::automatic;  ///< Automatic is full only for interleaved eyes.
    bool audio = true;

    void declare(Parameters& parameters);
    bool operator==(const SinkSettings&) const = default;
};

/// How the written pictures hold two eyes, left first, for a video's stereo tag.
enum class StereoTag {
    none,
    side_by_side,
    half_side_by_side,
    top_bottom,
    half_top_bottom,
    rows,
    columns,
    checkerboard
};

/// Where a picture stands in its source.
struct FrameTiming {
    FrameTiming(std::int64_t frame_index, double seconds, double length)
        : index(frame_index), time(seconds), duration(length) {}
    FrameTiming(const DecodedFrame& frame) : FrameTiming(frame.index, frame.time, frame.duration) {}

    std::int64_t index;  ///< Numbers a sequence's file.
    double time;         ///< Seconds. A video starts at its first picture's time, and takes the sound from there.
    double duration;
};

/// Whether the extension is that of a video container that can be written.
bool is_video_name(const std::string& path);
/// Throws a UsageError unless a Sink knows what to make of the name.
void require_sink_name(const std::string& path);

/// Destroying a sink without finish() keeps the frames written so far: a video's under a `.partial` name.
class Sink {
public:
    /// The kind follows from the name. Throws at once if the output cannot be written or would replace an input.
    /// `source` gives the rate and the sound. On a CUDA device, video is encoded by NVENC if the card has it.
    Sink(const std::string& path, const SinkSettings& settings, const SourceInfo& source, const Device& device,
         StereoTag tag = StereoTag::none);
    ~Sink();

    /// `fill` draws the picture into host memory. Waits while the encoder is behind, and throws its failures.
    void write(Size size, const FrameTiming& timing, const std::function<void(ImageView<Rgb>)>& fill);
    void write(ImageView<const Rgb> picture, const FrameTiming& timing);
    /// A frame as it came from the source, its eyes side by side.
    void write_eyes(const DecodedFrame& frame, const FrameTiming& timing);

    /// Waits for the encoder, and gives the output its name. The sound stops with the last picture, or runs to its end.
    void finish(bool with_remaining_sound = false);

private:
    class Worker;
    std::unique_ptr<Worker> worker_;
};

class PictureWriter {
public:
    virtual ~PictureWriter() = default;

    virtual void write(ImageView<const Rgb> picture, const FrameTiming& timing) = 0;
    virtual void finish(bool /*with_remaining_sound*/) {}
    /// In place of finish(), or after a failure: saves what can be saved, and says where.
    virtual void abandon() {}
};

/// Checks the name and the codec at once; the encoder starts with the first picture.
std::unique_ptr<PictureWriter> open_video_writer(const std::string& path, const SinkSettings& settings,
                                                 const SourceInfo& source, const Device& device, StereoTag tag);

}  // namespace midview
