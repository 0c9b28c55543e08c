#include "media/formats/still_decoder.hpp"

#include <algorithm>
#include <climits>

namespace midview {
namespace {

using namespace std::string_view_literals;

/// Reads unsigned integers from a byte string. A read past the end gives 0.
struct Bytes {
    std::string_view data;
    bool big_endian = true;

    std::size_t number(std::size_t at, std::size_t length) const {
        std::size_t value = 0;
        for (std::size_t index = 0; index < length && at + length <= data.size(); ++index) {
            value = value << 8 | std::uint8_t(data[at + (big_endian ? index : length - 1 - index)]);
        }
        return value;
    }
};

std::string_view tail(std::string_view bytes, std::size_t from) {
    return bytes.substr(std::min(from, bytes.size()));
}

StillStructure::Part::Kind kind_of_part(std::size_t attributes) {
    using Kind = StillStructure::Part::Kind;
    const std::size_t type = attributes & 0xffffff;
    if (type == 0x020002 || type == 0x020003) return Kind::stereo_view;
    return type == 0x030000 || type == 0 ? Kind::unspecified : Kind::other;
}

/// Parses an MPO index (CIPA DC-007). It is a TIFF directory whose offsets count from `start` in the file.
std::vector<StillStructure::Part> parse_picture_index(std::string_view file, std::size_t start, std::size_t length) {
    constexpr std::size_t kEntryTableTag = 0xb002, kFieldBytes = 12, kEntryBytes = 16;
    constexpr std::size_t kMaxEntries = 16;  // Each entry costs a pass over the file, and only two are needed.
    const Bytes tiff{file.substr(start, length), tail(file, start).starts_with("MM")};
    const std::size_t directory = tiff.number(4, 4);
    std::vector<StillStructure::Part> parts;
    const std::size_t fields = std::min(tiff.number(directory, 2), length / kFieldBytes);
    for (std::size_t index = 0; index < fields && parts.empty(); ++index) {
        const std::size_t field = directory + 2 + index * kFieldBytes;
        if (tiff.number(field, 2) != kEntryTableTag) continue;
        const std::size_t table = tiff.number(field + 8, 4);
        const std::size_t end =
            std::min({table + tiff.number(field + 4, 4), table + kMaxEntries * kEntryBytes, length});
        for (std::size_t entry = table; entry + kEntryBytes <= end; entry += kEntryBytes) {
            const std::size_t offset = tiff.number(entry + 8, 4);
            parts.push_back({kind_of_part(tiff.number(entry, 4)), offset == 0 ? file : tail(file, start + offset)});
        }
    }
    return parts;
}

std::optional<Packing> parse_jps_descriptor(std::size_t word) {
    if ((word & 0xff) != 1) return std::nullopt;
    const bool half_height = word >> 16 & 1, half_width = word >> 17 & 1, right_first = !(word >> 18 & 1);
    switch (word >> 8 & 0xff) {
        case 1:
            return Packing{Layout::rows, true, right_first};
        case 2:
            return Packing{half_width ? Layout::half_sbs : Layout::sbs, true, right_first};
        case 3:
            return Packing{half_height ? Layout::half_tb : Layout::tb, true, right_first};
        case 4:
            return Packing{.unusable = "an anaglyph"};
        default:
            return std::nullopt;
    }
}

StillStructure parse_jpeg(std::string_view file) {
    constexpr std::size_t kEndOfImage = 0xd9, kApp2 = 0xe2, kApp3 = 0xe3;
    const Bytes bytes{file};
    StillStructure structure;
    for (std::size_t at = 2; (at = file.find('\xff', at)) < file.size() - 1;) {
        const std::size_t marker = bytes.number(++at, 1);
        structure.whole = marker == kEndOfImage;
        if (structure.whole) break;
        // Stuffing, padding and restart markers have no length.
        if (marker <= 1 || marker == 0xff || (marker >= 0xd0 && marker <= 0xd8)) continue;
        const std::size_t length = std::max<std::size_t>(bytes.number(at + 1, 2), 2), start = at + 3;
        const Bytes segment{tail(file, start).substr(0, length - 2)};
        const bool frame_header = marker >= 0xc0 && marker <= 0xcf && marker != 0xc4 && marker != 0xcc;
        if (frame_header && structure.size.empty()) {
            structure.size = {int(segment.number(3, 2)), int(segment.number(1, 2))};
        } else if (marker == kApp2 && segment.data.starts_with("MPF\0"sv) && structure.parts.empty()) {
            structure.parts = parse_picture_index(file, start + 4, segment.data.size() - 4);
        } else if (marker == kApp3 && segment.data.starts_with("_JPSJPS_")) {
            structure.packing = parse_jps_descriptor(segment.number(10, 4));
        }
        at += 1 + length;
    }
    return structure;
}

StillStructure parse_png(std::string_view file) {
    constexpr std::size_t kSignatureBytes = 8, kChunkFrameBytes = 12;
    const Bytes bytes{file};
    const auto side = [&](std::size_t at) { return int(std::min<std::size_t>(bytes.number(at, 4), INT_MAX)); };
    StillStructure structure;
    if (tail(file, kSignatureBytes + 4).starts_with("IHDR")) structure.size = {side(16), side(20)};
    for (std::size_t at = kSignatureBytes; at + kChunkFrameBytes <= file.size() && !structure.whole;
         at += kChunkFrameBytes + bytes.number(at, 4)) {
        structure.whole = file.substr(at + 4, 4) == "IEND";
    }
    return structure;
}

}  // namespace

std::optional<StillStructure> parse_still_structure(std::string_view bytes) {
    if (bytes.starts_with("\xff\xd8\xff")) return parse_jpeg(bytes);
    if (bytes.starts_with("\x89PNG\r\n\x1a\n")) return parse_png(bytes);
    return std::nullopt;
}

}  // namespace midview
