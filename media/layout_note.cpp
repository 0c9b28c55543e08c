#include "media/layout_note.hpp"

#include <fmt/core.h>

namespace midview {
namespace {

// A transport stream has no comment, but its programme has a name.
constexpr const char* kCommentKey = "comment";
constexpr const char* kProgrammeKey = "service_name";

std::string note(Layout layout, Size size) {
    return fmt::format("Midview layout {} {}x{}", layout_name(layout), size.width, size.height);
}

}  // namespace

void write_layout_note(AVFormatContext& format, Layout layout, Size size) {
    const char* key = std::string_view(format.oformat->name) == "mpegts" ? kProgrammeKey : kCommentKey;
    ffmpeg::check(av_dict_set(&format.metadata, key, note(layout, size).c_str(), 0), "tag a video");
}

std::optional<Layout> read_layout_note(const AVFormatContext& format, Size size) {
    const AVDictionaryEntry* entry = format.nb_programs > 0
                                         ? av_dict_get(format.programs[0]->metadata, kProgrammeKey, nullptr, 0)
                                         : av_dict_get(format.metadata, kCommentKey, nullptr, 0);
    if (!entry) return std::nullopt;
    for (const Layout layout : {Layout::sbs, Layout::half_sbs, Layout::tb, Layout::half_tb}) {
        if (entry->value == note(layout, size)) return layout;
    }
    return std::nullopt;
}

}  // namespace midview
