// Carries a source's tags, chapters and attachments into a container, and names those that it cannot hold.
#pragma once

#include "media/formats/still.hpp"
#include "media/read/extras.hpp"
#include "media/write/muxer.hpp"

namespace midview {

/// Adds the tags and attachments, and reserves room for the chapters. Call it after all other streams and tags are
/// added.
void add_extras(const Extras& extras, const MetadataSettings& settings, Muxer& muxer);

/// Adds the chapters that overlap the output, which runs from `start` to `end` on the source's clock. Call it just
/// before the file is closed.
void add_chapters(const Extras& extras, Muxer& muxer, double start, double end);

}  // namespace midview
