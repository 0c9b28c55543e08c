// Reads and writes still image files, with their metadata. All pixels are in host memory.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/colour.hpp"
#include "core/image.hpp"
#include "core/parameters.hpp"
#include "media/formats/packing.hpp"
#include "media/formats/still/exif.hpp"

namespace midview {

class StillConverter;

/// What a photograph passes on to the pictures that are made of it.
struct PhotoMetadata {
    std::string profile = {};  ///< The ICC profile of the pixels as they were read. It is empty for plain sRGB.
    ExifValues exif = {};
};

struct MetadataSettings {
    bool kept = true;
    bool location = false;

    void declare(Parameters& parameters);
    bool operator==(const MetadataSettings&) const = default;

    /// Returns whether `output` will hold a colour profile. If not, its pixels must be read as sRGB.
    bool keep_profile_in(const std::string& output) const;
    /// Returns the part of a photograph's metadata that may be written.
    PhotoMetadata filter(PhotoMetadata metadata) const;
};

/// Returns the picture upright, in 8-bit sRGB, and black where it is transparent. Throws an Error if the file cannot
/// be read. A side above `longest_side` is refused before the picture is decoded.
Image<Rgb> read_still(const std::string& path, int longest_side = kMaxEyeSide);

/// Reads the photographs of which one output is made. It differs from read_still() in keeping the first one's colour
/// space and metadata, as far as the settings and the output's format allow.
class PhotoReader {
public:
    PhotoReader(const MetadataSettings& settings, const std::string& output);
    ~PhotoReader();

    Image<Rgb> read(const std::string& path);
    /// It is valid once a photograph has been read.
    const PhotoMetadata& metadata() const { return metadata_.value(); }

private:
    MetadataSettings settings_;
    std::unique_ptr<StillConverter> converter_;
    std::optional<PhotoMetadata> metadata_;
};

inline constexpr int kDefaultQuality = 90;

/// What a still holds besides its pixels. BMP, PPM and PGM have no place for the metadata or the packing.
struct StillExtras {
    PhotoMetadata metadata = {};
    std::optional<Packing> packing = {};
    bool full_chroma = false;  ///< Keeps each pixel's own colour: JPEG is not subsampled, and WebP is lossless.
};

/// Writes a picture atomically, in the format of the path's extension. `quality` (0 to 100) applies to JPEG and WebP.
void write_still(const std::string& path, ImageView<const Rgb> picture, int quality = kDefaultQuality,
                 const StillExtras& extras = {});
void write_still(const std::string& path, ImageView<const Rgba> picture, int quality = kDefaultQuality,
                 const StillExtras& extras = {});
void write_still(const std::string& path, ImageView<const Grey> picture, int quality = kDefaultQuality);

/// Returns whether the path's extension is that of a still format that can be read. GIF is none, since it may be a
/// film.
bool is_still_name(const std::string& path);
/// Returns whether the path's extension is .mpo or .jps. write_still() takes those only with a packing, which must be
/// full side by side.
bool is_stereo_jpeg_name(const std::string& path);
/// Returns whether a file is to be read as a still and not as a video, by its name and its content.
bool is_still_file(const std::string& path);
/// Returns whether a still that is written under this name holds metadata and a packing.
bool holds_metadata(const std::string& path);
/// Throws a UsageError unless write_still() supports the path's extension.
void require_still_name(const std::string& path);

}  // namespace midview
