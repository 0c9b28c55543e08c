#include "media/formats/still/exif.hpp"

#include <libexif/exif-data.h>
extern "C" {
#include <libavutil/rational.h>
}

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "media/formats/still/codecs.hpp"

namespace midview {
namespace {

using enum ExifField::Directory;
using enum ExifField::Type;

constexpr ExifField kCarried[] = {
    {image, EXIF_TAG_MAKE},
    {image, EXIF_TAG_MODEL},
    {image, EXIF_TAG_DATE_TIME},
    {image, EXIF_TAG_ARTIST},
    {image, EXIF_TAG_COPYRIGHT},
    {exif, EXIF_TAG_EXPOSURE_TIME, rational},
    {exif, EXIF_TAG_FNUMBER, rational},
    {exif, EXIF_TAG_ISO_SPEED_RATINGS, uint16},
    {exif, EXIF_TAG_DATE_TIME_ORIGINAL},
    {exif, EXIF_TAG_DATE_TIME_DIGITIZED},
    {exif, EXIF_TAG_OFFSET_TIME},
    {exif, EXIF_TAG_OFFSET_TIME_ORIGINAL},
    {exif, EXIF_TAG_OFFSET_TIME_DIGITIZED},
    {exif, EXIF_TAG_FOCAL_LENGTH, rational},
    {exif, EXIF_TAG_SUB_SEC_TIME_ORIGINAL},
    {exif, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, uint16},
    {exif, EXIF_TAG_LENS_MAKE},
    {exif, EXIF_TAG_LENS_MODEL},
    {gps, EXIF_TAG_GPS_VERSION_ID, uint8, 4},
    {gps, EXIF_TAG_GPS_LATITUDE_REF},
    {gps, EXIF_TAG_GPS_LATITUDE, rational, 3},
    {gps, EXIF_TAG_GPS_LONGITUDE_REF},
    {gps, EXIF_TAG_GPS_LONGITUDE, rational, 3},
    {gps, EXIF_TAG_GPS_ALTITUDE_REF, uint8},
    {gps, EXIF_TAG_GPS_ALTITUDE, rational},
    {gps, EXIF_TAG_GPS_TIME_STAMP, rational, 3},
    {gps, EXIF_TAG_GPS_IMG_DIRECTION_REF},
    {gps, EXIF_TAG_GPS_IMG_DIRECTION, rational},
    {gps, EXIF_TAG_GPS_MAP_DATUM},
    {gps, EXIF_TAG_GPS_DATE_STAMP},
};

constexpr ExifByteOrder kWrittenOrder = EXIF_BYTE_ORDER_MOTOROLA;

ExifContent* directory_of(ExifData& data, const ExifField& field) {
    return data.ifd[field.directory == image ? EXIF_IFD_0 : field.directory == exif ? EXIF_IFD_EXIF : EXIF_IFD_GPS];
}

ExifFormat format_of(ExifField::Type type) {
    constexpr ExifFormat kFormats[] = {EXIF_FORMAT_ASCII, EXIF_FORMAT_BYTE, EXIF_FORMAT_SHORT, EXIF_FORMAT_RATIONAL};
    return kFormats[int(type)];
}

/// Returns nothing if the field is missing, or is not of the type that the standard gives it.
std::optional<ExifValue> read_field(ExifData& data, const ExifField& field) {
    const ExifEntry* entry = exif_content_get_entry(directory_of(data, field), ExifTag(field.tag));
    const std::size_t step = exif_format_get_size(format_of(field.type));
    if (!entry || entry->format != format_of(field.type) || entry->size < field.count * step) return std::nullopt;
    if (field.type == text) {
        const std::string_view letters = as_text(entry->data, std::min<std::size_t>(entry->size, kMaxExifText));
        return ExifValue{std::string(letters.substr(0, letters.find('\0')))};
    }
    ExifValue value;
    const ExifByteOrder order = exif_data_get_byte_order(&data);
    for (const unsigned char* next = entry->data; value.numbers.size() < field.count; next += step) {
        if (field.type != rational) {
            value.numbers.push_back(field.type == uint8 ? *next : exif_get_short(next, order));
            continue;
        }
        const ExifRational fraction = exif_get_rational(next, order);
        if (fraction.denominator == 0) return std::nullopt;
        value.numbers.push_back(double(fraction.numerator) / fraction.denominator);
    }
    return value;
}

std::string field_bytes(const ExifField& field, const ExifValue& value) {
    if (field.type == text) return value.text + '\0';
    const std::size_t step = exif_format_get_size(format_of(field.type));
    std::string bytes(value.numbers.size() * step, '\0');
    auto* next = reinterpret_cast<unsigned char*>(bytes.data());
    for (const double number : value.numbers) {
        if (field.type == uint8) *next = std::uint8_t(number);
        if (field.type == uint16) exif_set_short(next, kWrittenOrder, ExifShort(number));
        if (field.type == rational) {
            // FFmpeg's fractions are signed, and Exif's are not.
            const AVRational fraction = av_d2q(number > 0 ? std::min<double>(number, INT_MAX) : 0, INT_MAX);
            exif_set_rational(next, kWrittenOrder, {ExifLong(fraction.num), ExifLong(fraction.den)});
        }
        next += step;
    }
    return bytes;
}

void add_entry(ExifContent* directory, int tag, ExifFormat format, std::string_view bytes) {
    const auto entry = own<exif_entry_unref>(exif_entry_new());
    entry->tag = ExifTag(tag);
    entry->format = format;
    entry->components = bytes.size() / exif_format_get_size(format);
    entry->size = unsigned(bytes.size());
    entry->data = own<std::free>(static_cast<unsigned char*>(std::malloc(bytes.size()))).release();
    std::memcpy(entry->data, bytes.data(), bytes.size());
    exif_content_add_entry(directory, entry.get());
}

}  // namespace

std::span<const ExifField> carried_exif_fields() {
    return kCarried;
}

Exif parse_exif(std::string_view block) {
    if (block.starts_with(kExifSignature)) block.remove_prefix(kExifSignature.size());
    const std::string signed_block = std::string(kExifSignature).append(block);
    const auto data = own<exif_data_unref>(exif_data_new());
    exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);  // That would invent missing fields.
    exif_data_load_data(data.get(), as_bytes(signed_block), unsigned(signed_block.size()));

    Exif result;
    for (const ExifField& field : kCarried) {
        if (std::optional<ExifValue> value = read_field(*data, field)) result.values[field.tag] = std::move(*value);
    }
    if (const auto orientation = read_field(*data, {image, EXIF_TAG_ORIENTATION, uint16})) {
        result.orientation = int(orientation->numbers[0]);
    }
    if (const ExifEntry* note = exif_content_get_entry(data->ifd[EXIF_IFD_EXIF], EXIF_TAG_MAKER_NOTE)) {
        result.maker_note = as_text(note->data, note->size);
    }
    return result;
}

float focal_length(const ExifValues& values, Size picture) {
    const auto found = values.find(EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM);
    if (found == values.end()) return 0;
    return float(found->second.numbers.at(0) * std::hypot(picture.width, picture.height) / std::hypot(36, 24));
}

// Values that hold a picture's size and colour space make a block that is complete enough to replace JFIF's segment.
std::string exif_block(const ExifValues& values) {
    if (values.empty()) return {};
    const auto data = own<exif_data_unref>(exif_data_new());
    exif_data_set_byte_order(data.get(), kWrittenOrder);
    add_entry(data->ifd[EXIF_IFD_EXIF], EXIF_TAG_EXIF_VERSION, EXIF_FORMAT_UNDEFINED, "0232");
    for (const ExifField& field : kCarried) {
        if (!values.contains(field.tag)) continue;
        add_entry(directory_of(*data, field), field.tag, format_of(field.type),
                  field_bytes(field, values.at(field.tag)));
    }
    if (values.contains(EXIF_TAG_PIXEL_X_DIMENSION)) {
        for (const int tag : {EXIF_TAG_PIXEL_X_DIMENSION, EXIF_TAG_PIXEL_Y_DIMENSION, EXIF_TAG_COLOR_SPACE}) {
            add_entry(data->ifd[EXIF_IFD_EXIF], tag, EXIF_FORMAT_SHORT,
                      field_bytes({exif, tag, uint16}, values.at(tag)));
        }
        add_entry(data->ifd[EXIF_IFD_EXIF], EXIF_TAG_COMPONENTS_CONFIGURATION, EXIF_FORMAT_UNDEFINED, {"\1\2\3\0", 4});
        add_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_YCBCR_POSITIONING, EXIF_FORMAT_SHORT, {"\0\1", 2});  // Centred.
        exif_data_fix(data.get());  // This adds the other fields that the standard requires.
    }
    unsigned char* bytes = nullptr;
    unsigned size = 0;
    exif_data_save_data(data.get(), &bytes, &size);
    return std::string(as_text(own<std::free>(bytes).get(), size).substr(kExifSignature.size()));
}

}  // namespace midview
