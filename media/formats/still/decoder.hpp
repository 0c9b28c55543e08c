// The one way in for stills. A file's content chooses its decoder, whatever its name.
#pragma once

#include "core/projection.hpp"
#include "media/formats/still/codecs.hpp"

namespace midview {

struct StoredStill {
    std::vector<StoredPicture> views;  ///< The left and the right eye of a file that holds them apart, or else one.
    std::optional<Packing> packing = {};
    Projection projection = {};
    float convergence = 0;  ///< As DecodedFrame::convergence.
};

/// Decodes a still. It looks for a second eye only if the bounds allow both. Throws an Error that says whether the file
/// is too large, truncated, damaged or merely unsupported.
StoredStill decode_still(const StillFile& file);
StoredStill decode_still(const std::string& path, PictureBounds bounds);

/// Returns whether the bytes start as a file of JPEG, PNG, TIFF, WebP or still HEIF does.
bool has_still_signature(std::string_view bytes);

}  // namespace midview
