#include "stereo/gl/gl_matcher.hpp"

#include "core/gl/context.hpp"
#include "core/trace/trace.hpp"

namespace midview {

GlMatcher::GlMatcher(const Device& device) : context_(gl::hold_context(device)) {}

void GlMatcher::match(const MatchTask& task, const LocalSettings& settings, ImageView<Disparity> left_map) {
    match_view(task, settings, 0, left_map);
}

void GlMatcher::match_view(const MatchTask& task, const LocalSettings& settings, float position,
                           ImageView<Disparity> map) {
    if (map.empty()) return;
    const TraceScope scope("local match in OpenGL");
    passes_.load(task, settings, position);
    passes_.match();
    passes_.map().download_texels(map.data, map.stride);
}

std::size_t GlMatcher::bytes_needed(const Device& /*device*/, Size size, int /*disparities*/, Cost cost,
                                    const LocalSettings& /*settings*/) {
    return MatchPasses::bytes_needed(size, cost);
}

}  // namespace midview
