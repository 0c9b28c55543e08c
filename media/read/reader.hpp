// The pictures of one input, in order, whatever they hold.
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

class LiveSound;

/// Shared by the readers of one source, which it outlives.
struct ReadContext {
    SourceSettings settings = {};
    Device device = Device::cpu();  ///< With a stream of the reading thread's own.
    std::stop_token stop = {};
    /// Where a live source's clock goes on from after it was reopened, in seconds.
    double resume_time = 0;
    std::map<std::string, std::shared_ptr<LiveSound>> live_sounds = {};  ///< By input.
    std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();

    bool cancelled() const { return stop.stop_requested() || interrupted(); }
};

/// How long a blocked reader may take to notice that it is cancelled.
inline constexpr std::chrono::milliseconds kCancelLatency{50};
/// A camera or a network peer that stays silent for this long counts as gone.
inline constexpr std::chrono::seconds kSilenceLimit{10};

class PictureReader {
public:
    virtual ~PictureReader() = default;

    /// Empty at the end.
    virtual std::optional<DecodedPicture> read() = 0;
    /// Makes that picture the next. Only for a source that is not live.
    virtual void seek(std::int64_t index) = 0;
    /// Of the picture that shows at that time.
    virtual std::int64_t index_at(double time) { return std::int64_t(time * info.rate); }

    /// All but the size and the layout.
    SourceInfo info;
};

std::unique_ptr<PictureReader> open_stills(const std::string& input, PictureBounds bounds, const ReadContext& context);
std::unique_ptr<PictureReader> open_video(const std::string& input, PictureBounds bounds, ReadContext& context);
std::unique_ptr<PictureReader> open_camera(const std::string& input, const ReadContext& context);

class FrameReader {
public:
    virtual ~FrameReader() = default;

    /// Empty at the end. The index and the start of a shot are left to the caller.
    virtual std::optional<DecodedFrame> read() = 0;
    /// Makes that frame the next. Only for a source that is not live.
    virtual void seek(std::int64_t index) = 0;

    /// All but the size; the layout is known once a frame has been read.
    SourceInfo info;
};

/// Both eyes in one input.
std::unique_ptr<FrameReader> open_packed(std::unique_ptr<PictureReader> pictures, const ReadContext& context,
                                         const ArrangementGuesser& guess);
/// An input for each eye, paired by time.
std::unique_ptr<FrameReader> open_paired(std::unique_ptr<PictureReader> left, std::unique_ptr<PictureReader> right);
std::unique_ptr<FrameReader> open_demo(const ReadContext& context);

/// Whichever of those the inputs call for.
std::unique_ptr<FrameReader> open_frames(const std::vector<std::string>& inputs, ReadContext& context,
                                         const ArrangementGuesser& guess);

/// Throws an Error unless two eyes have one display size.
void require_same_size(const std::string& left_name, Size left, const std::string& right_name, Size right);

}  // namespace midview
