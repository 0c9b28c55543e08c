#include "media/write/extras_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "media/formats/video_tags.hpp"

namespace midview {
namespace {

void attach(const Extras::Attachment& attachment, Muxer& muxer) {
    const auto parameters = ffmpeg::own(avcodec_parameters_alloc());
    parameters->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    parameters->extradata_size = int(attachment.bytes.size());
    parameters->extradata =
        static_cast<std::uint8_t*>(av_mallocz(attachment.bytes.size() + AV_INPUT_BUFFER_PADDING_SIZE));
    if (!parameters->extradata) throw std::bad_alloc();
    std::ranges::copy(attachment.bytes, parameters->extradata);
    muxer.label(muxer.add_stream(*parameters, {1, 1000}).metadata, attachment.labels);
}

/// Returns whether the container can hold the tag, and has not used it for the layout note.
bool has_room_for(const std::string& key, const Muxer& muxer) {
    if (muxer.is("mpegts")) return key == "title" && !av_dict_get(muxer.format().metadata, "service_name", nullptr, 0);
    if (muxer.is("mov") && (key == "description" || key == "synopsis")) return false;
    return !av_dict_get(muxer.format().metadata, key.c_str(), nullptr, 0);
}

}  // namespace

void add_extras(const Extras& extras, const MetadataSettings& settings, Muxer& muxer) {
    // MPEG-TS keeps a title as its service's name, in a descriptor of 255 bytes that it shares with the fingerprint.
    constexpr std::size_t kLongestServiceName = 200;
    constexpr int kBytesPerChapter = 1024;
    std::vector<std::string> left_out;
    for (const auto& [key, value] : extras.tags) {
        if (!settings.kept || (key == "location" && !settings.location)) continue;
        if (value.starts_with(kLayoutNoteStart)) continue;  // The note describes the source's pictures.
        if (has_room_for(key, muxer) && (!muxer.is("mpegts") || value.size() <= kLongestServiceName)) {
            muxer.label(muxer.format().metadata, {{key, value}});
        } else {
            left_out.push_back(key == "creation_time" ? "the time of creation" : "the " + key);
        }
    }
    if (muxer.is("mpegts") && !extras.chapters.empty()) left_out.emplace_back("the chapters");
    muxer.reserve(kBytesPerChapter * std::ssize(extras.chapters));
    for (const Extras::Attachment& attachment : extras.attachments) {
        muxer.is("matroska") ? attach(attachment, muxer)
                             : left_out.push_back("the attachment " + attachment.labels.at("filename"));
    }
    if (!left_out.empty())
        warn("left out, for want of a place in {}: {}", muxer.kind().name, fmt::join(left_out, ", "));
    if (!extras.data_tracks.empty()) notice("data tracks are left out: {}", fmt::join(extras.data_tracks, ", "));
}

void add_chapters(const Extras& extras, Muxer& muxer, double start, double end) {
    constexpr double kRounding = 0.001;
    AVFormatContext& format = muxer.format();
    for (const Extras::Chapter& source : extras.chapters) {
        if (source.start > end - kRounding || (source.start < start && source.end < start + kRounding)) continue;
        auto* chapter = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
        int count = int(format.nb_chapters);
        if (!chapter || av_dynarray_add_nofree(static_cast<void*>(&format.chapters), &count, chapter) < 0) {
            av_free(chapter);
            throw std::bad_alloc();
        }
        chapter->id = format.nb_chapters = count;  // The container now owns the chapter.
        chapter->time_base = {1, AV_TIME_BASE};
        const auto ticks = [&](double time) {
            return std::llround((std::clamp(time, start, end) - start) * AV_TIME_BASE);
        };
        chapter->start = ticks(source.start);
        chapter->end = std::max<std::int64_t>(ticks(source.end), chapter->start);
        muxer.label(chapter->metadata, source.labels);
    }
}

}  // namespace midview
