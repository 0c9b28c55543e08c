#include <algorithm>

#include "core/for_each_team.hpp"
#include "rig/bars.hpp"

namespace midview {
namespace {

constexpr int kSamples = 128;

/// A team a line, whose lanes share out its samples.
struct MeasureLines {
    StereoPair eyes;
    LineLight* lines;

    MIDVIEW_HD static int brightness(Rgba pixel) { return std::max(pixel.r, std::max(pixel.g, pixel.b)); }

    MIDVIEW_HD void operator()(Team team, int line) const {
        const auto [width, height] = eyes.size();
        const bool is_row = line < height;
        unsigned peak = 0;
        int sum = 0;
        int lit = 0;
        for (int i = team.lane(); i < kSamples; i += Team::kSize) {
            const int along = (2 * i + 1) * (is_row ? width : height) / (2 * kSamples);
            const int x = is_row ? along : line - height;
            const int y = is_row ? line : along;
            const int level = std::max(brightness(eyes.left(x, y)), brightness(eyes.right(x, y)));
            peak = std::max(peak, unsigned(level));
            sum += level;
            lit += level > kBrightestInBar;
        }
        const LineLight light{std::uint8_t(team.sum(sum) / kSamples), std::uint8_t(team.max(peak)),
                              std::uint8_t(100 * team.sum(lit) / kSamples)};
        if (team.leads()) lines[line] = light;
    }
};

}  // namespace

void BarFinder::start(const Device& device, const StereoPair& eyes) {
    if (eyes.size() != size_) bars_ = {};
    size_ = eyes.size();
    const int count = size_.height + size_.width;
    for_each_team(device, count, MeasureLines{eyes, lines_.prepare(device, count)});
    lines_.send(device);
}

}  // namespace midview
