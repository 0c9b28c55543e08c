// What a film holds besides its pictures and sound: tags, chapters, attachments and subtitles.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "media/read/source.hpp"
#include "media/read/tracks.hpp"

namespace midview {

struct Extras {
    struct Chapter {
        double start;  ///< The start and the end are seconds on the frames' clock.
        double end;
        Labels labels;
    };
    /// A font, a cover picture or any other file.
    struct Attachment {
        Labels labels;  ///< These always include "filename" and "mimetype".
        std::string bytes;
    };

    Labels tags;  ///< The title, the date, the location and the like.
    std::vector<Chapter> chapters;
    std::vector<Attachment> attachments;
    std::vector<std::string> data_tracks;  ///< The names of tracks such as a timecode or a camera's telemetry.
    /// Opens a reader of the subtitle tracks. It is empty if there are none.
    std::function<std::unique_ptr<TrackReader>()> open_subtitles;
};

using TrackOpener = std::function<std::unique_ptr<TrackReader>(AVMediaType, const std::stop_token& cancel)>;

/// Sets `info.open_sound` and `info.extras`. `origin` is the container's time that is 0 on the frames' clock.
void expose_sound_and_extras(SourceInfo& info, const AVFormatContext& format, double origin, const TrackOpener& open);

}  // namespace midview
