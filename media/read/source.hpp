// Stereo frames from whatever the user names, decoded ahead on a thread of their own.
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
class SoundReader;

/// Waiting for input was cancelled, or ended by a signal (core/interrupt.hpp).
class Interrupted : public Error {
public:
    Interrupted() : Error("interrupted") {}
};

/// Judges a whole packed picture in host memory.
using ArrangementGuesser = std::function<Arrangement(ImageView<const Rgb>)>;

struct SourceInfo {
    std::string name;              ///< For titles and messages; it holds no password.
    Size eye;                      ///< The first frame's display size.
    std::string layout;            ///< As --layout names it, or "pair" for separate pictures, or "flat".
    std::string layout_origin;     ///< What told it: "option", "tag", "name", "content" or "shape"; empty for a pair.
    bool right_eye_first = false;  ///< With --swap-eyes applied.
    double rate = 30;              ///< Frames a second, on average.
    int ticks_per_second = 90000;  ///< Every frame's time is a whole number of these ticks, or nearly.
    std::optional<std::int64_t> frame_count;  ///< Of the whole source. Empty if endless or unknown.
    bool video = false;                       ///< Then the count is only what the container claims.
    std::int64_t first_number = 0;            ///< In the name of a sequence's first file.
    bool still = false;
    bool live = false;  ///< A camera, stream or pipe, which cannot seek.

    std::vector<std::string> files;         ///< Every file that is read, so that no output replaces one.
    std::shared_ptr<const DemoScene> demo;  ///< Set if the source is that scene.
    /// Opens a reader of the audio tracks, for a Sink or a SoundPlayer. Empty if there are none.
    std::function<std::unique_ptr<SoundReader>(const std::stop_token& cancel)> open_sound;
};

/// For one consumer thread. A failure to read is thrown by next() or poll(), after the frames before it.
class Source {
public:
    virtual ~Source() = default;

    virtual const SourceInfo& info() const = 0;

    /// Waits for the next frame, and drops none. Null at the end. Throws Interrupted after a caught signal.
    virtual std::shared_ptr<const DecodedFrame> next() = 0;
    /// Never waits: null if no frame is ready. A live source that is polled gives only its newest frame, and is
    /// reopened whenever it vanishes.
    virtual std::shared_ptr<const DecodedFrame> poll() = 0;
    /// Whether every frame has been taken.
    virtual bool ended() const = 0;
    /// Whether a live source has given nothing for a while.
    virtual bool stalled() const = 0;
    /// How many of a live source's frames poll() has passed over.
    virtual std::int64_t dropped() const = 0;

    /// Makes that frame the next, without waiting. It may lie before the start of --frames. A live source ignores it.
    virtual void seek(std::int64_t frame) = 0;
};

/// Takes one input, or the left and the right. Returns once the first frame is decoded; a stream may take long to give
/// it, so a window calls this on another thread, and `cancel` makes it throw Interrupted.
std::unique_ptr<Source> open_source(const std::vector<std::string>& inputs, const SourceSettings& settings,
                                    const Device& device, const ArrangementGuesser& guess = {},
                                    const std::stop_token& cancel = {});

}  // namespace midview
