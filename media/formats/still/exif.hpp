// The Exif fields that pass from a photograph to the pictures that are made of it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry.hpp"

namespace midview {

/// Describes a field that is carried over. The list is closed, so thumbnails, serial numbers and maker notes, which
/// may hold a location, never reach an output.
struct ExifField {
    enum class Directory { image, exif, gps };
    enum class Type { text, uint8, uint16, rational };

    Directory directory;
    int tag;
    Type type = Type::text;
    std::size_t count = 1;  ///< How many numbers the field holds.
};

std::span<const ExifField> carried_exif_fields();

/// A longer text is cut, so that all fields together fit into one JPEG segment.
inline constexpr std::size_t kMaxExifText = 2048;

struct ExifValue {
    std::string text = {};
    std::vector<double> numbers = {};

    bool operator==(const ExifValue&) const = default;
};

/// The values of carried fields by their tags, which differ across the three directories.
using ExifValues = std::map<int, ExifValue>;

struct Exif {
    ExifValues values;
    int orientation = 1;  ///< TIFF's code from 1 to 8, where 1 is upright.
    std::string maker_note;
};

/// Parses an Exif block from its TIFF header on, or with "Exif\0\0" before that. Whatever is unreadable is left out.
Exif parse_exif(std::string_view block);
/// Returns an Exif block from its TIFF header on, or nothing if there are no values.
std::string exif_block(const ExifValues& values);

/// Returns the focal length in pixels of a picture of this size, from its 35 mm equivalent, or 0 if that is not stated.
float focal_length(const ExifValues& values, Size picture);

inline constexpr std::string_view kExifSignature{"Exif\0\0", 6};

}  // namespace midview
