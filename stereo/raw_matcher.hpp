// Runs the chosen matcher for both eyes, or for a view between them.
#pragma once

#include <variant>

#include "stereo/bp/bp_matcher.hpp"
#include "stereo/local/gl_matcher.hpp"
#include "stereo/local/local_matcher.hpp"
#include "stereo/other_eye.hpp"
#include "stereo/settings.hpp"

namespace midview {

/// Holds one matcher at a time, so that a change of matcher gives the last one's memory back.
class RawMatcher {
public:
    explicit RawMatcher(Device device, bool local_on_gl = false)
        : device_(std::move(device)), local_on_gl_(local_on_gl) {}

    /// Each eye's raw map. What would not fit the device's memory is refused before anything is allocated.
    void match_eyes(const MatchTask& task, const StereoSettings& settings, EyeImages<Disparity>& maps);
    /// The raw map of the view at `position`, by the local matcher.
    void match_view(float position, const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> map);

private:
    /// Each derives the other eye's map too, unless that is empty.
    void match_left(const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> left,
                    ImageView<Disparity> right);
    void match_right(const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> right,
                     ImageView<Disparity> left);
    template <class Matcher, class MatcherSettings>
    Matcher& prepare(const MatchTask& task, const MatcherSettings& settings);

    Device device_;
    bool local_on_gl_;
    std::variant<std::monostate, LocalMatcher, GlMatcher, SgmMatcher, BpMatcher> matcher_;
    std::size_t granted_bytes_ = 0;  ///< The most that the present matcher has been found room for.
    OtherEyeProjector projector_;
    EyeImages<Grey> mirrored_grey_;
    EyeImages<Rgba> mirrored_colour_;
    Image<Disparity> mirrored_own_;
    Image<Disparity> mirrored_other_;
};

}  // namespace midview
