// Sources of stereo frames: stills, sequences, videos, cameras, streams and the demo. Each decodes on its own thread.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "media/decoded_frame.hpp"
#include "media/read/source_settings.hpp"

namespace midview {

class DemoScene;
struct Extras;
class TrackReader;

/// Thrown when a wait for input is cancelled or ended by a signal (see core/interrupt.hpp).
class Interrupted : public Error {
public:
    Interrupted() : Error("interrupted") {}
};

/// Guesses from a whole picture in host memory how it holds two eyes. It is called on the reading thread.
using ArrangementGuesser = std::function<Arrangement(ImageView<const Rgb>)>;

struct SourceInfo {
    std::string name;              ///< The name for titles and messages, without any password.
    Size eye;                      ///< The first frame's display size.
    Projection projection;         ///< The first frame's.
    std::string layout;            ///< A --layout value, "pair" for separate pictures, or "flat" for one eye.
    std::string layout_origin;     ///< One of "option", "tag", "name", "content" and "shape"; empty for a pair.
    bool right_eye_first = false;  ///< The stored order, with --swap-eyes taken into account.
    bool spherical = false;        ///< True if the eyes are fisheye or equirectangular pictures.
    double rate = 30;              ///< The average number of frames a second.
    int ticks_per_second = 90000;  ///< The time base. Frame times are (nearly) whole numbers of ticks.
    std::optional<std::int64_t> frame_count;  ///< The length regardless of --frames; empty if endless or unknown.
    bool video = false;                       ///< If true, `frame_count` is only the container's claim.
    std::int64_t first_number = 0;            ///< The number in the name of a sequence's first file.
    bool still = false;
    bool live = false;  ///< True for a camera, stream or pipe, which cannot seek.
    /// True for a live source that is a recording on a web server. It comes as fast as it is read, so none of its
    /// frames is dropped for a newer one.
    bool download = false;
    int sync = 0;  ///< The number of frames by which the right input was shifted against the left; see --sync.

    std::vector<std::string> files;         ///< Every file that is read, so that outputs can avoid replacing one.
    std::shared_ptr<const DemoScene> demo;  ///< The demo scene, if that is the source.
    /// Opens a reader of the audio tracks, for a Sink or a SoundPlayer. It is empty if the source has no audio.
    std::function<std::unique_ptr<TrackReader>(const std::stop_token& cancel)> open_sound;
    std::shared_ptr<const Extras> extras;  ///< A video's subtitles, chapters and the like, or null.
};

/// A queue of decoded frames for one consumer thread. A frame lasts as long as its pointer is held. If reading fails,
/// next() or poll() throws the failure after returning the frames before it.
class Source {
public:
    virtual ~Source() = default;

    virtual const SourceInfo& info() const = 0;

    /// Waits for the next frame and drops none. Returns null at the end. Throws Interrupted after a caught signal.
    virtual std::shared_ptr<const DecodedFrame> next() = 0;
    /// Returns the next frame without waiting, or null if none is ready. Once a live source has been polled, it
    /// reconnects whenever it is lost, and keeps only its newest frame unless it is a download.
    virtual std::shared_ptr<const DecodedFrame> poll() = 0;
    /// Returns whether every frame has been taken.
    virtual bool ended() const = 0;
    /// Returns whether a live source has delivered nothing for a second.
    virtual bool stalled() const = 0;
    /// Returns how many frames of a polled live source have been dropped for newer ones.
    virtual std::int64_t dropped() const = 0;
    /// Returns the latest warnings about the input that no call has returned yet. They have also been logged.
    virtual std::vector<std::string> take_warnings() { return {}; }

    /// Makes `frame` the next frame, without waiting. It may lie before the start of --frames. A live source ignores
    /// the call.
    virtual void seek(std::int64_t frame) = 0;
};

/// Opens one input that holds both eyes, or the left and the right input, and waits for the first frame. A stream may
/// take long to deliver that, so the window calls this on another thread. `cancel` makes the wait throw Interrupted.
std::unique_ptr<Source> open_source(const std::vector<std::string>& inputs, const SourceSettings& settings,
                                    const Device& device, const ArrangementGuesser& guess = {},
                                    const std::stop_token& cancel = {});

}  // namespace midview
