// The PictureWriter for a still or a numbered sequence of stills.
#include <fmt/format.h>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/read/extras.hpp"
#include "media/write/sink.hpp"

namespace midview {
namespace {

/// Says how to read a picture back if its format cannot hold the packing, and its name and content do not tell it.
void report_lost_packing(const std::string& path, const Packing& packing) {
    const bool content_tells = (packing.layout == Layout::sbs || packing.layout == Layout::tb) && !packing.right_first;
    if (holds_metadata(path) || (content_tells && !packing_from_name(path))) return;
    const Packing named = packing_from_name(path).value_or(Packing{.layout = Layout::automatic});
    if (named.layout == packing.layout && named.right_first == packing.right_first) return;
    notice("{} has no place to note how it holds the eyes; read it with --layout {}{}", path,
           layout_name(packing.layout), named.right_first != packing.right_first ? " --swap-eyes" : "");
}

void report_lost_tracks(const std::string& path, const SinkSettings& settings, const SourceInfo& source) {
    std::vector<const char*> lost;
    if (source.open_sound && settings.audio) lost.push_back("sound");
    if (const Extras* extras = source.extras.get()) {
        if (extras->open_subtitles && settings.subtitles) lost.push_back("subtitles");
        if (!extras->chapters.empty()) lost.push_back("chapters");
        if (!extras->attachments.empty()) lost.push_back("attachments");
        if (extras->tags.contains("title") && settings.metadata.kept) lost.push_back("title");
    }
    if (!lost.empty()) notice("{} holds only pictures, so these are left out: {}", path, fmt::join(lost, ", "));
}

class StillWriter : public PictureWriter {
public:
    StillWriter(std::string path, const SinkSettings& settings, const SourceInfo& source, StereoTag tag)
        : path_(std::move(path)), settings_(settings), first_number_(source.first_number), packing_(tag.packing()) {
        if (NumberedName::parse(path_)) report_lost_tracks(path_, settings, source);
        if (is_stereo_jpeg_name(path_) && tag.kind != StereoTag::side_by_side) {
            throw UsageError("cannot write {}: it holds two whole eyes, which only `render --display sbs` gives",
                             path_);
        }
        if (packing_) report_lost_packing(path_, *packing_);
    }

    void write(ImageView<const Rgb> picture, const FrameTiming& timing) override {
        const PhotoMetadata metadata = timing.metadata ? settings_.metadata.filter(*timing.metadata) : PhotoMetadata{};
        write_still(numbered_or_same(path_, first_number_ + timing.index), picture, settings_.quality,
                    {metadata, packing_, settings_.chroma == Chroma::full});
    }

private:
    std::string path_;
    SinkSettings settings_;
    std::int64_t first_number_;
    std::optional<Packing> packing_;
};

}  // namespace

std::unique_ptr<PictureWriter> open_still_writer(const std::string& path, const SinkSettings& settings,
                                                 const SourceInfo& source, StereoTag tag) {
    return std::make_unique<StillWriter>(path, settings, source, tag);
}

}  // namespace midview
