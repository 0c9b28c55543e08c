#include "media/formats/still/stereo_jpeg.hpp"

#include <libexif/exif-tag.h>
#include <opencv2/core.hpp>

namespace midview {
namespace {

using namespace std::string_literals;

constexpr int kApp0 = 0xffe0;
constexpr std::size_t kMarkerBytes = 2, kSegmentHeaderBytes = 4;

std::string big_endian(std::size_t number, int length) {
    std::string bytes;
    while (length-- > 0) bytes += char(number >> 8 * length);
    return bytes;
}

std::string segment(int app, const std::string& payload) {
    return big_endian(kApp0 + app, 2) + big_endian(payload.size() + 2, 2) + payload;
}

/// A JPEG file, cut where the segments of other standards belong: after those of Exif and XMP.
struct CutJpeg {
    std::string head;
    std::string tail;

    std::string with(const std::string& inserted) const { return head + inserted + tail; }
};

/// Encodes a file that starts with Exif and has no JFIF segment, as a camera's does. Some programs find the pictures of
/// an MPO by searching for that start.
CutJpeg encode_as_exif(PictureToWrite picture, const cv::Mat& samples) {
    constexpr double kSrgb = 1, kOtherSpace = 0xffff;
    picture.samples = samples;
    picture.exif[EXIF_TAG_PIXEL_X_DIMENSION].numbers = {double(samples.cols)};
    picture.exif[EXIF_TAG_PIXEL_Y_DIMENSION].numbers = {double(samples.rows)};
    picture.exif[EXIF_TAG_COLOR_SPACE].numbers = {picture.profile.empty() ? kSrgb : kOtherSpace};
    const std::string file = encode_jpeg(picture);
    const Bytes bytes{file};
    const auto after = [&](std::size_t at, std::size_t marker) {
        while (bytes.number(at, 2) == marker) at += kMarkerBytes + bytes.number(at + kMarkerBytes, 2);
        return at;
    };
    const std::size_t exif = after(kMarkerBytes, kApp0), rest = after(exif, kApp0 + 1);
    return {file.substr(0, kMarkerBytes) + file.substr(exif, rest - exif), file.substr(rest)};
}

cv::Mat half(const cv::Mat& pair, int index) {
    return pair.colRange(index * (pair.cols / 2), (index + 1) * (pair.cols / 2));
}

// The Multi-Picture Format is a small TIFF structure, in which offsets count from the TIFF header.

enum FieldType { kLong = 4, kRational = 5, kUndefined = 7, kSignedRational = 10 };
constexpr std::size_t kTiffHeaderBytes = 8, kEntryBytes = 16;
const std::string kMpfSignature = "MPF\0"s;
const std::string kTiffHeader = "MM\0*"s + big_endian(kTiffHeaderBytes, 4);

constexpr std::size_t directory_bytes(std::size_t fields) {
    return 2 + 12 * fields + 4;
}

std::string field(int tag, FieldType type, std::size_t count, std::size_t value_or_offset) {
    return big_endian(tag, 2) + big_endian(type, 2) + big_endian(count, 4) + big_endian(value_or_offset, 4);
}

std::string version_field() {
    return field(0xb000, kUndefined, 4, Bytes{"0100"}.number(0, 4));
}

/// Returns the directory of one view, for the offset `at`: its number, the base view's number, and an unknown
/// convergence angle and baseline.
std::string attribute_directory(int number, std::size_t at) {
    constexpr std::size_t kFields = 5;
    const std::size_t values = at + directory_bytes(kFields);
    return big_endian(kFields, 2) + version_field() + field(0xb101, kLong, 1, number) + field(0xb204, kLong, 1, 1) +
           field(0xb205, kSignedRational, 1, values) + field(0xb206, kRational, 1, values + 8) + big_endian(0, 4) +
           std::string(16, '\xff');
}

/// Returns the first picture's segment, which lists both pictures before it describes its own.
std::string index_segment(std::size_t first_bytes, std::size_t second_bytes, std::size_t second_offset) {
    constexpr std::size_t kDisparityImage = 0x020002, kRepresentative = 1 << 29;
    constexpr std::size_t kTable = kTiffHeaderBytes + directory_bytes(3), kAttributes = kTable + 2 * kEntryBytes;
    const auto entry = [](std::size_t attributes, std::size_t bytes, std::size_t offset) {
        return big_endian(attributes, 4) + big_endian(bytes, 4) + big_endian(offset, 4) + big_endian(0, 4);
    };
    const std::string directory = big_endian(3, 2) + version_field() + field(0xb001, kLong, 1, 2) +
                                  field(0xb002, kUndefined, 2 * kEntryBytes, kTable) + big_endian(kAttributes, 4);
    return segment(2, kMpfSignature + kTiffHeader + directory +
                          entry(kDisparityImage | kRepresentative, first_bytes, 0) +
                          entry(kDisparityImage, second_bytes, second_offset) + attribute_directory(1, kAttributes));
}

}  // namespace

std::string encode_mpo(const PictureToWrite& eyes) {
    const CutJpeg left = encode_as_exif(eyes, half(eyes.samples, 0));
    const std::string right =
        encode_as_exif(eyes, half(eyes.samples, 1))
            .with(segment(2, kMpfSignature + kTiffHeader + attribute_directory(2, kTiffHeaderBytes)));
    const std::size_t left_bytes = left.head.size() + index_segment(0, 0, 0).size() + left.tail.size();
    const std::size_t tiff_header = left.head.size() + kSegmentHeaderBytes + kMpfSignature.size();
    return left.with(index_segment(left_bytes, right.size(), left_bytes - tiff_header)) + right;
}

std::string encode_jps(const PictureToWrite& eyes) {
    constexpr std::size_t kStereo = 1, kSideBySide = 2 << 8;
    // The descriptor and an empty comment each follow their length.
    const std::string payload = "_JPSJPS_" + big_endian(4, 2) + big_endian(kStereo | kSideBySide, 4) + big_endian(0, 2);
    return encode_as_exif(eyes, with_halves_exchanged(eyes.samples)).with(segment(3, payload));
}

cv::Mat with_halves_exchanged(const cv::Mat& pair) {
    cv::Mat exchanged;
    cv::hconcat(half(pair, 1), half(pair, 0), exchanged);
    return exchanged;
}

}  // namespace midview
