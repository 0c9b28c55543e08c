#include "stereo/raw_matcher.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

using MatchingEyes = OnEachDevice;
ON_EACH_DEVICE(MatchingEyes);

TEST_P(MatchingEyes, RefusesWhatDoesNotFitBeforeTouchingAPixel) {
    const ImageView<const Grey> no_pixels{nullptr, kMaxEyeSide, 64 * kMaxEyeSide,
                                          kMaxEyeSide};  // Too large for any machine.
    EyeImages<Disparity> maps;
    RawMatcher matcher(device);
    EXPECT_THAT(
        [&] {
            matcher.match_eyes({{no_pixels, no_pixels}, {}, {0, 1023}}, {}, maps);
        },
        testing::ThrowsMessage<Error>(testing::ContainsRegex("needs [0-9]+ MiB.*--volume-limit [0-9]+ would fit")));
}

}  // namespace
}  // namespace midview
