// Decides which surfaces each pixel of each view shows, and which eyes see them.
#pragma once

#include "render/settings.hpp"
#include "render/synthesis/material.hpp"
#include "render/synthesis/projection.hpp"
#include "render/synthesis/row_lists.hpp"

namespace midview {

class Planner {
public:
    /// The result holds the views' windows edge to edge in their grid, and lasts until the next call.
    ImageView<const PlanEntry> plan(const Device& device, const Material& material, const glsl::Views& views,
                                    Synthesis effort);

private:
    Image<Landings> landings_;
    RowLists doubtful_;
    Image<PlanEntry> plan_;
};

}  // namespace midview
