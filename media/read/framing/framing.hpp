// What a source's eyes hold besides a plain picture: a projection of the sphere, or a card's mount. Both are settled
// once, on the reading thread, so that the eyes keep one size and steady frames pay nothing.
#pragma once

#include <array>
#include <optional>

#include "media/read/reader.hpp"

namespace midview {

class EyeFraming {
public:
    /// Examines the first frame that `reader` has returned, whose number is `index`. The projection comes from
    /// --input-projection, else from a tag, else from the name and the outline. Other frames of a film may be examined
    /// too, after which the reader is back where it was.
    EyeFraming(const DecodedFrame& first, std::int64_t index, FrameReader& reader, const ReadContext& context);

    /// Crops a frame's eyes to the photographs, and sets its projection. --swap-eyes must be applied afterwards.
    void apply(DecodedFrame& frame, SourceInfo& info) const;

private:
    Projection projection_{.kind = Projection::Kind::flat};
    std::optional<std::array<Lattice, 2>> photographs_;
};

}  // namespace midview
