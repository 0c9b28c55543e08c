// A view's depth, for showing it. The planner's will not do: where rivals have the same colour, any of them may win.
#pragma once

#include "render/synthesis/projection.hpp"

namespace midview {

class FrontDepth {
public:
    /// A plan for one view that holds only the nearest projected surface, or in a hole the background beside it.
    /// It lasts until the next call.
    ImageView<const PlanEntry> plan(const Device& device, const DisparityPair& maps, const glsl::Views& views);

private:
    Image<Landings> landings_;
    Image<PlanEntry> plan_;
};

}  // namespace midview
