#include "media/formats/still/tiff_stream.hpp"

#include <algorithm>
#include <cstdio>

namespace midview {
namespace {

using Directory = ExifField::Directory;

TiffStream& stream_of(void* handle) {
    return *static_cast<TiffStream*>(handle);
}

/// Calls `use` with a value of the type in which libtiff passes the field's numbers.
template <class Use>
void with_number_type(const ExifField& field, const TIFFField* known, Use use) {
    if (field.type == ExifField::Type::uint8) return use(std::uint8_t());
    if (field.type == ExifField::Type::uint16) return use(std::uint16_t());
    if (TIFFFieldSetGetSize(known) == sizeof(float)) return use(float());
    use(double());
}

void read_fields(TIFF* tiff, Directory directory, ExifValues& values) {
    for (const ExifField& field : carried_exif_fields()) {
        const TIFFField* known = field.directory == directory ? TIFFFindField(tiff, field.tag, TIFF_ANY) : nullptr;
        if (!known || TIFFFieldIsAnonymous(known)) continue;
        if (field.type == ExifField::Type::text) {
            const char* text = nullptr;
            if (TIFFGetField(tiff, field.tag, &text) && text)
                values[field.tag].text = Bytes{text}.part(0, kMaxExifText);
            continue;
        }
        with_number_type(field, known, [&]<class T>(T single) {
            const T* numbers = &single;
            std::uint16_t count = 0;
            const bool found = TIFFFieldPassCount(known) ? TIFFGetField(tiff, field.tag, &count, &numbers) && count > 0
                               : field.count > 1         ? TIFFGetField(tiff, field.tag, &numbers)
                                                         : TIFFGetField(tiff, field.tag, &single);
            if (found && numbers) values[field.tag].numbers.assign(numbers, numbers + field.count);
        });
    }
}

bool write_fields(TIFF* tiff, Directory directory, const ExifValues& values) {
    bool written = true;
    for (const ExifField& field : carried_exif_fields()) {
        const TIFFField* known = field.directory == directory ? TIFFFindField(tiff, field.tag, TIFF_ANY) : nullptr;
        if (!known || !values.contains(field.tag)) continue;
        const ExifValue& value = values.at(field.tag);
        if (field.type == ExifField::Type::text) {
            written &= TIFFSetField(tiff, field.tag, value.text.c_str());
            continue;
        }
        with_number_type(field, known, [&]<class T>(T) {
            const std::vector<T> numbers(value.numbers.begin(), value.numbers.end());
            written &= TIFFFieldPassCount(known) ? TIFFSetField(tiff, field.tag, int(numbers.size()), numbers.data())
                       : field.count > 1         ? TIFFSetField(tiff, field.tag, numbers.data())
                                                 : TIFFSetField(tiff, field.tag, numbers[0]);
        });
    }
    return written;
}

}  // namespace

TiffStream::TiffStream(std::string_view bytes, std::size_t max_allocation) : bytes_(bytes) {
    // "O" loads the tables of strips on demand, so that a huge claim costs nothing before it is refused.
    open("rmO", max_allocation);
}

TiffStream::TiffStream() {
    open("w", 0);
}

void TiffStream::open(const char* mode, std::size_t max_allocation) {
    const auto keep_error = [](TIFF*, void* handle, const char*, const char* format, va_list arguments) {
        char text[256];
        std::vsnprintf(text, sizeof text, format, arguments);
        stream_of(handle).error_ = text;
        return 1;
    };
    const auto ignore = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    const auto options = own<TIFFOpenOptionsFree>(TIFFOpenOptionsAlloc());
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), tmsize_t(max_allocation));

    const auto read = [](void* handle, void* to, tmsize_t size) {
        TiffStream& self = stream_of(handle);
        const auto count = tmsize_t(Bytes{self.bytes_}.part(self.position_).copy(static_cast<char*>(to), size));
        self.read_past_end_ = count < size;
        self.position_ += count;
        return count;
    };
    const auto write = [](void* handle, void* from, tmsize_t size) {
        TiffStream& self = stream_of(handle);
        self.written_.resize(std::max(self.written_.size(), self.position_));
        self.bytes_ = self.written_.replace(self.position_, size, as_text(from, size));
        self.position_ += size;
        return size;
    };
    const auto seek = [](void* handle, toff_t offset, int origin) -> toff_t {
        TiffStream& self = stream_of(handle);
        return self.position_ = offset + (origin == SEEK_CUR   ? self.position_
                                          : origin == SEEK_END ? self.bytes_.size()
                                                               : 0);
    };
    const auto close = [](void*) { return 0; };
    const auto size = [](void* handle) -> toff_t { return stream_of(handle).bytes_.size(); };
    tiff_.reset(TIFFClientOpenExt("TIFF", mode, this, read, write, seek, close, size, nullptr, nullptr, options.get()));
}

std::string_view TiffStream::block(std::uint32_t tag) const {
    std::uint32_t size = 0;
    const char* bytes = nullptr;
    return TIFFGetField(get(), tag, &size, &bytes) ? as_text(bytes, size) : "";
}

Exif TiffStream::read_exif() {
    Exif exif;
    exif.orientation = number<std::uint16_t>(TIFFTAG_ORIENTATION);
    read_fields(get(), Directory::image, exif.values);
    const auto exif_offset = number<std::uint64_t>(TIFFTAG_EXIFIFD), gps_offset = number<std::uint64_t>(TIFFTAG_GPSIFD);
    if (exif_offset && TIFFReadEXIFDirectory(get(), exif_offset)) read_fields(get(), Directory::exif, exif.values);
    if (gps_offset && TIFFReadGPSDirectory(get(), gps_offset)) read_fields(get(), Directory::gps, exif.values);
    return exif;
}

bool TiffStream::start_page(const ExifValues& exif) {
    std::vector<std::pair<std::uint32_t, std::uint64_t>> links;
    for (const Directory directory : {Directory::exif, Directory::gps}) {
        const auto is_set = [&](const ExifField& field) {
            return field.directory == directory && exif.contains(field.tag);
        };
        if (std::ranges::none_of(carried_exif_fields(), is_set)) continue;
        auto& [tag, offset] = links.emplace_back(directory == Directory::exif ? TIFFTAG_EXIFIFD : TIFFTAG_GPSIFD, 0);
        TIFFFreeDirectory(get());
        const int failed =
            directory == Directory::exif ? TIFFCreateEXIFDirectory(get()) : TIFFCreateGPSDirectory(get());
        if (failed || !write_fields(get(), directory, exif) || !TIFFWriteCustomDirectory(get(), &offset)) return false;
    }
    TIFFFreeDirectory(get());
    return TIFFCreateDirectory(get()) == 0 && write_fields(get(), Directory::image, exif) &&
           std::ranges::all_of(links, [&](const auto& link) { return TIFFSetField(get(), link.first, link.second); });
}

}  // namespace midview
