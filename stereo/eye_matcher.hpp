// Runs the chosen matcher for either eye.
#pragma once

#include <variant>

#include "stereo/local/local_matcher.hpp"
#include "stereo/refine/filters.hpp"
#include "stereo/settings.hpp"

namespace midview {

/// Holds one matcher at a time, so that a change of matcher gives the last one's memory back.
class EyeMatcher {
public:
    explicit EyeMatcher(Device device) : device_(std::move(device)) {}

    /// The raw map of that eye. What would not fit the device's memory is refused before anything is allocated.
    void match(Side side, const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> map);
    /// The raw map of the view at `position`, by the local matcher.
    void match_view(float position, const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> map);

private:
    void match_left(const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> map);
    template <class Matcher, class MatcherSettings>
    Matcher& prepare(const MatchTask& task, const MatcherSettings& settings);

    Device device_;
    std::variant<std::monostate, LocalMatcher, SgmMatcher> matcher_;
    std::size_t granted_bytes_ = 0;  ///< The most that the present matcher has been found room for.
    Image<Grey> mirrored_grey_[2];
    Image<Rgba> mirrored_colour_[2];
    Image<Disparity> mirrored_map_;
};

}  // namespace midview
