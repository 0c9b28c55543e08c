// Runs the chosen matcher for both eyes, or for a view between them.
#pragma once

#include <variant>

#include "stereo/bp/bp_matcher.hpp"
#include "stereo/local/gl_matcher.hpp"
#include "stereo/local/local_matcher.hpp"
#include "stereo/settings.hpp"

namespace midview {

/// A RawMatcher holds one matcher at a time, so that a change of matcher frees the previous one's memory.
class RawMatcher {
public:
    explicit RawMatcher(Device device) : device_(std::move(device)) {}

    /// Writes each eye's raw map. A task that would not fit the device's memory is refused before anything is
    /// allocated.
    void match_eyes(const MatchTask& task, const StereoSettings& settings, EyeImages<Disparity>& maps);
    /// Writes the raw map of one eye alone.
    void match_eye(Side side, const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> map) {
        side == Side::left ? match_left(task, settings, map, {}) : match_right(task, settings, map, {});
    }
    /// Writes the local matcher's raw map for the view at `position`.
    void match_view(float position, const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> map);
    /// Derives the right eye's map by a forward warp of the left's with a z-buffer. Disocclusions stay unknown.
    void warp_to_right_eye(ImageView<const Disparity> left, ImageView<Disparity> right);

private:
    /// These match one eye, and also derive the other eye's map unless its view is empty.
    void match_left(const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> left,
                    ImageView<Disparity> right);
    void match_right(const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> right,
                     ImageView<Disparity> left);
    template <class Matcher, class MatcherSettings>
    Matcher& prepare(const MatchTask& task, const MatcherSettings& settings);

    Device device_;
    std::variant<std::monostate, LocalMatcher, GlMatcher, SgmMatcher, BpMatcher> matcher_;
    std::size_t granted_bytes_ = 0;  ///< The largest need of this matcher that has been checked against free memory.
    Image<int> z_buffer_;
    EyeImages<Grey> mirrored_grey_;
    EyeImages<Rgba> mirrored_colour_;
    Image<Disparity> mirrored_own_;
    Image<Disparity> mirrored_other_;
};

}  // namespace midview
