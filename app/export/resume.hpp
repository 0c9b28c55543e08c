// --resume: recognises what an interrupted export has left, and how far it got.
#pragma once

#include <optional>
#include <string>

#include "media/write/sink.hpp"
#include "pipeline/settings.hpp"

namespace midview {

/// Returns whether an export of this source to this kind of output can go on after an interruption.
inline bool is_resumable(const SourceInfo& source, OutputKind kind) {
    return (kind == OutputKind::video || kind == OutputKind::sequence) && !source.still && !source.live;
}

/// Checksums of all that decides an export's pictures, except where it ends and which device makes them.
class Fingerprint {
public:
    /// `options` are the command's, and `settings` are those among them after `auto` has been resolved.
    Fingerprint(const SourceInfo& source, const Parameters& options, Settings settings);

    /// Returns a text such as "Midview 5f1c09aa 03be77d1", with the input's checksum first.
    std::string text() const;
    /// Throws an Error that names `file` and what differs, unless `stored` starts with text().
    void require_match(const std::string& file, const std::string& stored) const;

private:
    std::uint32_t input_;
    std::uint32_t settings_;
};

/// Stores the fingerprint with a video or a sequence, and skips the frames that an earlier export has finished.
class Resumption {
public:
    /// If `wanted`, moves `source` from the start of `frames` to next_frame(). Throws an Error if what was left of
    /// `output` belongs to another export.
    Resumption(const std::string& output, Source& source, FrameRange frames, const Fingerprint& fingerprint,
               bool wanted);
    ~Resumption();

    int next_frame() const { return next_frame_; }
    /// Tells a video of its fingerprint and its partial film.
    void configure(SinkSettings& sink) const;

    /// Call these before the first frame is written, and once the output is complete.
    void begin();
    void finish();

private:
    class SequenceMarker;

    std::string fingerprint_;
    int next_frame_;
    std::optional<PartialFilm> film_;
    std::unique_ptr<SequenceMarker> marker_;
};

}  // namespace midview
