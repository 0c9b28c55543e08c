// The local matcher as fragment shaders, for any OpenGL 4.5 card. It takes four disparities at a time, in a texel's
// channels, through cost, two passes of aggregation, and selection by the depth test.
#pragma once

#include <memory>

#include "stereo/gl/match_passes.hpp"

namespace midview {

/// Has the form and the results of LocalMatcher, on views in host memory. It uses the thread's current context, or
/// else makes a surfaceless one, and must then stay on that thread. Each call waits for its map.
class GlMatcher {
public:
    explicit GlMatcher(const Device& device);

    void match(const MatchTask& task, const LocalSettings& settings, ImageView<Disparity> left_map);
    void match_view(const MatchTask& task, const LocalSettings& settings, float position, ImageView<Disparity> map);

    /// Of textures.
    static std::size_t bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const LocalSettings& settings);

private:
    std::shared_ptr<void> context_;
    MatchPasses passes_;
};

}  // namespace midview
