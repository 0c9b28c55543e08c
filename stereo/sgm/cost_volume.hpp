// Every pixel's cost at every label, stored, for the engines that do not compute them on the way.
#pragma once

#include "stereo/sgm/rules.hpp"

namespace midview::sgm {

/// Cells by row, then pixel, then label.
template <class T>
struct Volume {
    T* cells = nullptr;
    int width = 0;
    int pitch = 0;  ///< Cells a pixel.

    MIDVIEW_HD T* at(int x, int y) const { return cells + (std::ptrdiff_t(y) * width + x) * pitch; }
};

using CostVolume = Volume<std::uint8_t>;
using SumVolume = Volume<std::uint16_t>;

constexpr int volume_pitch(int disparities) {
    return round_up(disparities, 32);
}

constexpr std::size_t volume_cells(Size size, int disparities) {
    return size.area() * volume_pitch(disparities);
}

template <class T>
Volume<T> make_volume(const Device& device, Buffer& storage, Size size, int disparities) {
    storage.reserve(device.memory(), volume_cells(size, disparities) * sizeof(T));
    return {reinterpret_cast<T*>(storage.data()), size.width, volume_pitch(disparities)};
}

void compute_census_costs(const Device& device, EyePair<CensusCode> codes, DisparityRange range, CostVolume costs);

/// Twice the mean absolute difference over a square window, up to kMaxCost, with both eyes extended by their edges.
/// Overwrites `scratch`.
void compute_sad_costs(const Device& device, const MatchTask& task, int window, SumVolume scratch, CostVolume costs);

}  // namespace midview::sgm
