// The synchronous readers behind a Source. A PictureReader decodes one input, and a FrameReader turns the pictures of
// one or two inputs into stereo frames. Each runs on the calling thread.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>

#include "core/interrupt.hpp"
#include "media/formats/packing.hpp"
#include "media/read/input_file.hpp"
#include "media/read/source.hpp"

namespace midview {

class LiveTracks;
class StillConverter;

/// The state that the readers of one source share. It must outlive them.
struct ReadContext {
    SourceSettings settings = {};
    Device device = Device::cpu();  ///< It has a stream that only the reading thread uses.
    std::stop_token stop = {};
    /// The time, in seconds, from which a live source's clock continues after it is reopened.
    double resume_time = 0;
    std::map<std::string, std::shared_ptr<LiveTracks>> live_tracks = {};  ///< The key is the input's name.
    std::shared_ptr<StillConverter> stills = {};                          ///< The first reader of stills makes it.
    std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();

    bool cancelled() const { return stop.stop_requested() || interrupted(); }
};

/// The longest time that a blocked reader may take to notice that it is cancelled.
inline constexpr std::chrono::milliseconds kCancelLatency{50};
/// A camera or a network peer that sends nothing for this long counts as lost.
inline constexpr std::chrono::seconds kReadTimeout{10};

class PictureReader {
public:
    virtual ~PictureReader() = default;

    /// Returns the next picture, or nothing at the end.
    virtual std::optional<DecodedPicture> read() = 0;
    /// Makes picture `index` the next one. The source must not be live.
    virtual void seek(std::int64_t index) = 0;
    /// Returns the index of the picture that is shown at `time`, in seconds.
    virtual std::int64_t index_at(double time) { return std::int64_t(time * info.rate); }
    /// Returns a reader of the right eye if the input holds that as a track of its own, and otherwise null. This reader
    /// then gives the left eye. Call it before read().
    virtual std::unique_ptr<PictureReader> open_right_eye() { return nullptr; }

    /// The reader fills in everything but the eye's size and the layout.
    SourceInfo info;
    /// True for a camera, whose times count from ReadContext::opened and not from its own first picture.
    bool on_shared_clock = false;
};

std::unique_ptr<PictureReader> open_stills(const std::string& input, PictureBounds bounds, ReadContext& context);
std::unique_ptr<PictureReader> open_video(const std::string& input, PictureBounds bounds, ReadContext& context);
std::unique_ptr<PictureReader> open_camera(const std::string& input, ReadContext& context);
/// Opens whichever of those three the input is.
std::unique_ptr<PictureReader> open_pictures(const std::string& input, PictureBounds bounds, ReadContext& context);

class FrameReader {
public:
    virtual ~FrameReader() = default;

    /// Returns the next frame, or nothing at the end. The caller sets its `index` and `starts_shot`.
    virtual std::optional<DecodedFrame> read() = 0;
    /// Makes frame `index` the next one. The source must not be live.
    virtual void seek(std::int64_t index) = 0;

    /// The reader fills in everything but the eye's size. The layout is valid once a frame has been read.
    SourceInfo info;
};

/// Pairs the pictures of two readers by time, after putting the readers in step as --sync says.
std::unique_ptr<FrameReader> open_pair(std::unique_ptr<PictureReader> left, std::unique_ptr<PictureReader> right,
                                       const ReadContext& context);

/// Opens the cameras of an array: an input for each, a folder of them, or a quilt.
std::unique_ptr<FrameReader> open_array(std::vector<std::string> inputs, ReadContext& context);
/// Opens one picture or film with its depth map.
std::unique_ptr<FrameReader> open_with_depth(const std::vector<std::string>& inputs, ReadContext& context);

/// Opens the demo, one input that holds both eyes, an input for each eye, or one of the two kinds above.
std::unique_ptr<FrameReader> open_frames(const std::vector<std::string>& inputs, ReadContext& context,
                                         const ArrangementGuesser& guess);

}  // namespace midview
