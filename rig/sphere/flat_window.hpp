// Cuts a flat, rectified window from eyes that show part of a sphere: VR180, a fisheye pair or a stereo panorama.
//
// Each row of the window is an epipolar plane, that is, a plane through both cameras. Looking up or down turns the
// window about the baseline, which keeps that true of an ordinary perspective picture. Looking aside does not: the
// epipolar lines of a turned picture converge. So its columns are kept, and each is stretched until the lines are
// level.
#pragma once

#include "core/pool.hpp"
#include "core/projection.hpp"
#include "core/stereo.hpp"
#include "rig/settings.hpp"

namespace midview {

/// Returns the window's size. It is 4:3, and at the default field of view its centre has the eye's resolution, up to a
/// limit. An eye that is not spherical keeps its size.
Size window_size(const Projection& projection, Size eye);

/// Queues the resampling of one eye into `window`. What the eye does not cover is black.
void cut_window(const Device& device, ImageView<const Rgba> eye, Side side, const Projection& projection,
                const Look& look, Resampling resampling, ImageView<Rgba> window);

}  // namespace midview
