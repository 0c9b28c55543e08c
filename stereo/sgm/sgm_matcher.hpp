// Semi-global matching (Hirschmüller). Each pixel sums the costs of the best straight paths that reach it from several
// directions, and takes the disparity with the lowest sum.
#pragma once

#include <memory>

#include "core/parameters.hpp"
#include "stereo/matcher.hpp"

namespace midview {

struct SgmSettings {
    int paths = 4;
    int p1 = 10;
    int p2 = 80;
    int edge_step = 10;
    int sad_window = 5;
    int uniqueness = 0;
    bool subpixel = true;  ///< StereoSettings declares this for all matchers.

    /// `differences` is the prerequisite of what applies only to the grey and colour costs.
    void declare(Parameters& parameters, const Prerequisite& differences);
    /// Throws a UsageError if P1 is above P2.
    void check() const;
    bool operator==(const SgmSettings&) const = default;
};

class SgmMatcher {
public:
    explicit SgmMatcher(Device device);
    ~SgmMatcher();

    /// Writes the left eye's map, in which pixels that fail the uniqueness test are unknown. If `right_map` is given,
    /// it receives the right eye's winners from the same sums, in whole pixels and at little cost. That map is good
    /// enough for a left-right consistency check, but rougher than a match of its own.
    void match(const MatchTask& task, const SgmSettings& settings, ImageView<Disparity> left_map,
               ImageView<Disparity> right_map = {});

    static std::size_t bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const SgmSettings& settings);

private:
    struct Engines;

    Device device_;
    std::unique_ptr<Engines> engines_;
    Image<std::uint32_t> right_keys_;
};

}  // namespace midview
