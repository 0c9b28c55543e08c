// Local (block) matching. Each pixel takes the disparity whose costs, aggregated over a window, are lowest, and ties go
// to the lowest disparity. Cost, aggregation and winner-take-all are one pass, so no cost volume is stored.
#pragma once

#include "stereo/cost/cost_rows.hpp"

namespace midview {

class Parameters;
struct Prerequisite;

enum class WindowShape {
    box,       ///< Every pixel has the same weight.
    weighted,  ///< Along each axis, the weight is 1 at the window's edge and rises by 1 a pixel to its centre.
};

inline constexpr int kMaxWindowSide = 33;

struct LocalSettings {
    Size window{11, 11};  ///< Both sides are odd. Pixels outside the picture are left out of the sum.
    WindowShape window_shape = WindowShape::box;
    int truncation = 20;   ///< The limit of grey and colour costs, in levels of one channel.
    bool subpixel = true;  ///< StereoSettings declares this for all matchers.

    /// `differences` is the prerequisite of what applies only to the grey and colour costs.
    void declare(Parameters& parameters, const Prerequisite& differences);
    bool operator==(const LocalSettings&) const = default;
};

class LocalMatcher {
public:
    explicit LocalMatcher(Device device);

    void match(const MatchTask& task, const LocalSettings& settings, ImageView<Disparity> left_map);

    /// Writes the map in the frame of the view at `position`, which is clamped between 0 (the left eye) and 1 (the
    /// right). The map's pixel x pairs the left pixel x + position * d, rounded, with the right pixel d further left.
    void match_view(const MatchTask& task, const LocalSettings& settings, float position, ImageView<Disparity> map);

    static std::size_t bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const LocalSettings& settings);

private:
    Device device_;
    EyeImages<CensusCode> census_;
    CostRows cost_rows_;                ///< Only the CPU uses this.
    Image<std::uint32_t> lowest_sums_;  ///< Only CUDA uses this, for a range that takes several passes.
};

}  // namespace midview
