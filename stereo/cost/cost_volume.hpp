// The cost volume, which holds every pixel's cost at every label. A label is a disparity minus the lowest of the range.
// The SGM engines use the volume where they do not fuse the cost into aggregation.
#pragma once

#include "stereo/cost/matching_cost.hpp"

namespace midview {

/// The highest cost in a cost volume. The labels that pad a range up to the pitch have this cost. By induction along an
/// SGM path, such a label never costs less than the last real one, so padding changes no result.
inline constexpr int kMaxVolumeCost = kCensusBits;

/// A view of one cell for each pixel and label, ordered by row, then pixel, then label.
template <class T>
struct CellVolume {
    T* cells = nullptr;
    int width = 0;
    int pitch = 0;  ///< The number of cells for each pixel, padding included.

    MIDVIEW_HD T* at(int x, int y) const { return cells + (std::ptrdiff_t(y) * width + x) * pitch; }
};

using CostVolume = CellVolume<std::uint8_t>;
using SumVolume = CellVolume<std::uint16_t>;

constexpr int volume_pitch(int disparities) {
    return round_up(disparities, 32);
}

constexpr std::size_t volume_cells(Size size, int disparities) {
    return size.area() * volume_pitch(disparities);
}

/// Grows `storage` to hold a volume, and returns a view of it.
template <class T>
CellVolume<T> make_volume(const Device& device, Buffer& storage, Size size, int disparities) {
    storage.reserve(device.memory(), volume_cells(size, disparities) * sizeof(T));
    return {reinterpret_cast<T*>(storage.data()), size.width, volume_pitch(disparities)};
}

/// Fills `costs` with the Hamming distances of the census codes.
void compute_census_costs(const Device& device, EyePair<CensusCode> codes, DisparityRange range, CostVolume costs);

/// Fills `costs` with twice the mean absolute difference of grey or colour over a square window, up to kMaxVolumeCost.
/// Both eyes are extended by their edges, and a match whose centre leaves the picture costs kNeutralCensusCost. The
/// function overwrites `scratch`.
void compute_sad_costs(const Device& device, const MatchTask& task, int window, SumVolume scratch, CostVolume costs);

}  // namespace midview
