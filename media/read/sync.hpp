// Finds out whether two clips are out of step, by comparing their motion over time.
#pragma once

#include "media/read/reader.hpp"

namespace midview {

struct SyncEstimate {
    int frames = 0;  ///< How many frames after the left clip the right one starts. It is 0 if nothing shows a shift.
    bool clear = false;  ///< If false, the shift is only a suspicion.
};

/// Reads the first frames of `pair`, and leaves it wherever it stopped. It stops early once the clips are seen to be in
/// step, and at any damage.
SyncEstimate estimate_sync(FrameReader& pair, const ReadContext& context);

}  // namespace midview
