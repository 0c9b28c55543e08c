#include "media/formats/still/stereo_tags.hpp"

#include <nlohmann/json.hpp>
extern "C" {
#include <libavutil/base64.h>
}

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/log.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

using namespace std::string_view_literals;
using Eyes = std::array<std::string_view, 2>;

/// Returns the bytes that a field of a TIFF directory points to, given the size of one of its values.
std::string_view tiff_field(const Bytes& tiff, std::size_t directory, std::size_t tag, std::size_t value_bytes) {
    constexpr std::size_t kFieldBytes = 12;
    for (std::size_t index = 0; index < tiff.number(directory, 2); ++index) {
        const std::size_t field = directory + 2 + index * kFieldBytes;
        if (tiff.number(field, 2) == tag)
            return tiff.part(tiff.number(field + 8, 4), tiff.number(field + 4, 4) * value_bytes);
    }
    return {};
}

/// An MPO's index also lists thumbnails and gain maps. Some programs omit the views' type, but gain maps have none
/// either. So untyped pictures count only in a file named .mpo, and only if they have the main picture's size.
std::optional<Eyes> eyes_in_mpo(const StillFile& file, const JpegHeader& header) {
    constexpr std::size_t kEntryTableTag = 0xb002, kEntryBytes = 16, kMaxEntries = 16;
    const std::vector<std::string_view> indexes = header.segments_after("MPF\0"sv);
    if (indexes.empty()) return std::nullopt;
    const Bytes index{indexes[0], indexes[0].starts_with("MM")};
    const Bytes table{tiff_field(index, index.number(4, 4), kEntryTableTag, 1), index.big_endian};

    std::vector<std::string_view> views, untyped;
    for (std::size_t entry = 0; entry < std::min(table.data.size() / kEntryBytes, kMaxEntries); ++entry) {
        const std::size_t type = table.number(entry * kEntryBytes, 4) & 0xffffff;
        const std::size_t offset = table.number(entry * kEntryBytes + 8, 4);  // It counts from the index's start.
        const std::string_view bytes =
            Bytes{file.bytes}.part(offset ? index.data.data() - file.bytes.data() + offset : 0);
        const bool is_view = type == 0x020002 || type == 0x020003;
        if (is_view) views.push_back(bytes);
        if (is_view || type == 0x030000 || type == 0) untyped.push_back(bytes);
    }
    if (views.size() < 2 && extension_of(file.path) == ".mpo") {
        std::erase_if(untyped, [&](auto bytes) { return read_jpeg_header(file.eye(bytes)).size != header.size; });
        views = untyped;
    }
    return views.size() >= 2 ? std::optional(Eyes{views[0], views[1]}) : std::nullopt;
}

/// A Leia file is a JPEG with a trailer: a count, that many fields of type, length and data, the trailer's own length,
/// and the bytes 1E 1A. One field lists the views in JSON, each with the type of the field that holds its picture.
std::optional<Eyes> eyes_in_lif(const StillFile& file) {
    constexpr std::size_t kOldListType = 7, kNewListType = 8, kMaxListBytes = 1 << 20, kMaxFields = 1024;
    const Bytes bytes{file.bytes};
    if (!file.bytes.ends_with("\x1e\x1a") || file.bytes.size() < 6) return std::nullopt;
    const std::size_t trailer_bytes = bytes.number(file.bytes.size() - 6, 4);
    if (trailer_bytes > file.bytes.size()) return std::nullopt;
    const Bytes trailer{bytes.part(file.bytes.size() - trailer_bytes)};
    std::map<std::int64_t, std::string_view> fields = {{-1, file.bytes}};
    for (std::size_t index = 0, at = 4; index < std::min(trailer.number(0, 4), kMaxFields); ++index) {
        const std::size_t length = trailer.number(at + 4, 4);
        fields.emplace(trailer.number(at, 4), trailer.part(at + 8, length));
        at += 8 + length;
    }

    const std::string_view text = fields[fields.contains(kNewListType) ? kNewListType : kOldListType];
    const auto list = nlohmann::json::parse(text.substr(0, kMaxListBytes), nullptr, false);
    if (!list.contains("views") || !list["views"].is_array()) return std::nullopt;
    std::multimap<double, std::string_view> views;
    for (const nlohmann::json& view : list["views"]) {
        const auto number = [&](std::initializer_list<const char*> spellings) {
            for (const char* spelling : spellings) {
                const nlohmann::json::json_pointer path(spelling);
                if (view.contains(path) && view[path].is_number())
                    return std::clamp(view[path].get<double>(), -1e15, 1e15);
            }
            return 0.0;
        };
        const auto field = std::int64_t(number({"/albedoId", "/albedo/blob_id", "/image/blob_id"}));
        const double x = number({"/xLocation", "/camera_data/position/x", "/position/x"});
        if (field != 0 && fields.contains(field)) views.emplace(x, fields[field]);
    }
    return views.size() >= 2 ? std::optional(Eyes{views.begin()->second, views.rbegin()->second}) : std::nullopt;
}

/// Returns the content of the first box of a type among the ISO base media boxes in `boxes`.
Bytes find_box(Bytes boxes, std::string_view type) {
    while (boxes.data.size() >= 8) {
        const std::size_t stated = boxes.number(0, 4), header = stated == 1 ? 16 : 8;
        const std::size_t size = stated == 1 ? boxes.number(8, 8) : stated == 0 ? boxes.data.size() : stated;
        if (size < header) break;
        if (boxes.part(4, 4) == type) return {boxes.part(header, size - header)};
        boxes.data = boxes.part(size);
    }
    return {};
}

}  // namespace

std::optional<Eyes> eyes_in_jpeg(const StillFile& file, const JpegHeader& header) {
    const std::optional<Eyes> eyes = eyes_in_mpo(file, header);
    return eyes ? eyes : eyes_in_lif(file);
}

std::optional<Packing> jps_packing(const JpegHeader& header) {
    const std::vector<std::string_view> descriptors = header.segments_after("_JPSJPS_");
    const std::size_t word = descriptors.empty() ? 0 : Bytes{descriptors[0]}.number(2, 4);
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

std::string right_eye_in_xmp(const StillFile& file, const XmpProperties& xmp) {
    const std::string google = "http://ns.google.com/photos/1.0/";
    // Google's portraits use the same property for the picture before it was blurred, beside a depth map.
    if (!xmp.contains(google + "image/Mime") || xmp.contains(google + "depthmap/Format")) return {};
    const auto data = xmp.find(google + "image/Data");
    if (data == xmp.end()) {
        warn("{} has lost the right eye that its XMP announces, perhaps in an editor", file.path);
        return {};
    }
    std::string digits = data->second;
    std::erase_if(digits, [](unsigned char letter) { return letter <= ' '; });
    std::string bytes(digits.size(), '\0');
    const int size = av_base64_decode(reinterpret_cast<std::uint8_t*>(bytes.data()), digits.c_str(), int(bytes.size()));
    if (size <= 0) throw file.damaged("its right eye is not in Base64");
    bytes.resize(size);
    return bytes;
}

Projection projection_in_xmp(const XmpProperties& xmp) {
    const auto pixels = [&](const char* name) {
        return xmp_number(xmp, fmt::format("http://ns.google.com/photos/1.0/panorama/{}Pixels", name));
    };
    const double circle = pixels("FullPanoWidth").value_or(0), meridian = pixels("FullPanoHeight").value_or(circle / 2);
    const double width = pixels("CroppedAreaImageWidth").value_or(0),
                 height = pixels("CroppedAreaImageHeight").value_or(0);
    if (width < 1 || height < 1 || width > circle || height > meridian) return {};
    const double above = std::clamp(pixels("CroppedAreaTop").value_or((meridian - height) / 2), 0.0, meridian - height);
    // The crop's left edge is only a heading: the cameras face the middle of what they saw.
    const auto half_span = float(width / circle * 180), top = float(90 - above / meridian * 180);
    return {Projection::Kind::equirectangular, -half_span, half_span, top, top - float(height / meridian * 180)};
}

std::optional<std::array<std::uint32_t, 2>> eyes_in_heif(std::string_view bytes) {
    // The boxes "meta" and "ster" start with four bytes of version and flags. A group then has its own number, a
    // count, and its items.
    const Bytes group = find_box(find_box({find_box({bytes}, "meta").part(4)}, "grpl"), "ster");
    if (group.number(8, 4) != 2 || group.data.size() < 20) return std::nullopt;
    return std::array{std::uint32_t(group.number(12, 4)), std::uint32_t(group.number(16, 4))};
}

std::optional<float> convergence_in_maker_note(std::string_view note, int width) {
    constexpr std::size_t kFujifilmParallaxTag = 0xb211, kNintendoParallaxOffset = 40;
    const Bytes bytes{note, false};
    float disparity = NAN;
    if (note.starts_with("FUJIFILM")) {
        // A signed fraction: how far the eyes are moved apart, in per cent of the width.
        const Bytes parallax{tiff_field(bytes, bytes.number(8, 4), kFujifilmParallaxTag, 8), false};
        const auto numerator = std::int32_t(parallax.number(0, 4)), denominator = std::int32_t(parallax.number(4, 4));
        if (denominator != 0) disparity = float(numerator) / float(denominator) * float(width) / 100;
    } else if (const std::size_t record = note.find("3DS1"); record != std::string_view::npos) {
        // A float: how far each eye is moved outwards, in pixels of the camera's 640.
        const auto shift = std::bit_cast<float>(std::uint32_t(bytes.number(record + kNintendoParallaxOffset, 4)));
        disparity = 2 * shift * float(width) / 640;
    }
    return std::abs(disparity) <= float(width) / 2 ? std::optional(disparity) : std::nullopt;
}

}  // namespace midview
