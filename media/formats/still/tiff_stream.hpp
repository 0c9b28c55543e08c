// A TIFF file in memory, open in libtiff, and the Exif fields in its directories.
#pragma once

#include <tiffio.h>

#include <string>
#include <string_view>

#include "media/formats/still/codecs.hpp"

namespace midview {

class TiffStream {
public:
    /// Opens bytes for reading. libtiff allocates no block that is larger than `max_allocation`.
    TiffStream(std::string_view bytes, std::size_t max_allocation);
    /// Opens a new file for writing.
    TiffStream();
    TiffStream(const TiffStream&) = delete;
    TiffStream& operator=(const TiffStream&) = delete;

    /// Returns null if libtiff could not open the file.
    TIFF* get() const { return tiff_.get(); }
    /// Returns libtiff's last error message.
    const std::string& error() const { return error_; }
    bool read_past_end() const { return read_past_end_; }
    const std::string& written() const { return written_; }

    /// Returns a field of the current directory that holds one number, or else TIFF's default for it, or else 0.
    template <class T>
    T number(std::uint32_t tag) const {
        T value = 0;
        TIFFGetFieldDefaulted(get(), tag, &value);
        return value;
    }
    /// Returns a field of the current directory that holds a block of bytes.
    std::string_view block(std::uint32_t tag) const;

    /// Returns the Exif of the current page, which is then no longer current.
    Exif read_exif();
    /// Writes the Exif directories, and starts a page that links to them. Returns false on failure.
    bool start_page(const ExifValues& exif);

private:
    void open(const char* mode, std::size_t max_allocation);

    std::string_view bytes_;  ///< The whole file, which is `written_` while writing.
    std::string written_;
    std::size_t position_ = 0;
    std::string error_;
    bool read_past_end_ = false;
    std::unique_ptr<TIFF, Release<TIFFClose>> tiff_;  ///< Declared last, because closing may write.
};

}  // namespace midview
