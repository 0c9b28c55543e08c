#include "media/read/extras.hpp"

#include <span>

namespace midview {
namespace {

std::string text_of(const std::uint8_t* bytes, int count) {
    return {reinterpret_cast<const char*>(bytes), std::size_t(count)};
}

Extras::Attachment attachment_of(const AVStream& stream, std::string bytes) {
    Labels labels = labels_of(stream.metadata, {"filename", "mimetype", "title"});
    // MP4's cover picture has neither a name nor a type.
    const bool png = stream.codecpar->codec_id == AV_CODEC_ID_PNG;
    labels.try_emplace("filename", png ? "cover.png" : "cover.jpg");
    labels.try_emplace("mimetype", png ? "image/png" : "image/jpeg");
    return {std::move(labels), std::move(bytes)};
}

void add_stream(Extras& extras, const AVStream& stream) {
    const AVCodecParameters& parameters = *stream.codecpar;
    const bool holds_chapters = parameters.codec_tag == MKTAG('t', 'e', 'x', 't') && !extras.chapters.empty();
    if (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) {
        const AVPacket& picture = stream.attached_pic;
        if (picture.size > 0) extras.attachments.push_back(attachment_of(stream, text_of(picture.data, picture.size)));
    } else if (parameters.codec_type == AVMEDIA_TYPE_ATTACHMENT) {
        extras.attachments.push_back(attachment_of(stream, text_of(parameters.extradata, parameters.extradata_size)));
    } else if (parameters.codec_type == AVMEDIA_TYPE_DATA && !holds_chapters) {
        char tag[AV_FOURCC_MAX_STRING_SIZE];
        const bool is_known = parameters.codec_id != AV_CODEC_ID_NONE && parameters.codec_id != AV_CODEC_ID_BIN_DATA;
        extras.data_tracks.emplace_back(is_known ? avcodec_get_name(parameters.codec_id)
                                                 : av_fourcc_make_string(tag, parameters.codec_tag));
    }
}

}  // namespace

void expose_sound_and_extras(SourceInfo& info, const AVFormatContext& format, double origin, const TrackOpener& open) {
    if (!tracks_of(format, AVMEDIA_TYPE_AUDIO).empty()) info.open_sound = std::bind_front(open, AVMEDIA_TYPE_AUDIO);

    Extras extras;
    if (!tracks_of(format, AVMEDIA_TYPE_SUBTITLE).empty()) {
        extras.open_subtitles = [open] { return open(AVMEDIA_TYPE_SUBTITLE, {}); };
    }
    extras.tags = labels_of(format.metadata, {"title", "artist", "album", "genre", "date", "creation_time", "copyright",
                                              "description", "synopsis", "comment"});
    for (const auto& [key, place] : labels_of(format.metadata, {"location", "com.apple.quicktime.location.ISO6709"})) {
        extras.tags["location"] = place;
    }
    for (const AVChapter* chapter : std::span(format.chapters, format.nb_chapters)) {
        const double tick = av_q2d(chapter->time_base);
        extras.chapters.push_back({double(chapter->start) * tick - origin, double(chapter->end) * tick - origin,
                                   labels_of(chapter->metadata, {"title"})});
    }
    for (const AVStream* stream : std::span(format.streams, format.nb_streams)) add_stream(extras, *stream);
    info.extras = std::make_shared<const Extras>(std::move(extras));
}

}  // namespace midview
