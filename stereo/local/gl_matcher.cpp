#include "stereo/local/gl_matcher.hpp"

#include <glad/gl.h>

#include "core/gl/context.hpp"
#include "core/trace/trace.hpp"
#include "stereo/local/search.hpp"

namespace midview {
namespace {

using gl::Format;

void fit(gl::Texture& texture, Size size, Format format) {
    if (texture.size() != size || texture.format() != format) texture = gl::Texture(size, format);
}

}  // namespace

void MatchPasses::Target::fit(Size size, Format format, const gl::Texture* depth) {
    if (texture.size() == size) return;
    gl::Texture fitting(size, format);
    framebuffer = gl::Framebuffer(fitting, depth);
    texture = std::move(fitting);
}

void MatchPasses::Target::draw(const gl::Program& program, int argument) const {
    glProgramUniform1i(program.name(), 0, argument);
    framebuffer.bind();
    program.draw();
}

void MatchPasses::load(const MatchTask& task, const LocalSettings& settings, float position) {
    const Size size = task.size();
    search_ = {
        .size = size,
        .radius_x = settings.window.width / 2,
        .radius_y = settings.window.height / 2,
        .range = task.range,
        .position = local::View::at(position).position,
        .cost_limit = cost_limit(task.cost, settings.truncation),
        .neutral_cost = kNeutralCensusCost,
        .census = task.cost == Cost::census,
        .weighted = settings.window_shape == WindowShape::weighted,
        .subpixel = settings.subpixel,
    };
    costs_.fit(size, Format::rgba16i);
    row_sums_.fit(size, Format::rgba32i);
    for (Target& sums : window_sums_) sums.fit(size, Format::rgba32i);
    fit(lowest_sums_, size, Format::depth32f);
    map_.fit(size, Format::r16i, &lowest_sums_);
    for (Side side : kSides) load_eye(task, side);
}

void MatchPasses::load_eye(const MatchTask& task, Side side) {
    gl::Texture& pixels = pixels_[int(side)];
    const auto upload = [&](const auto& eye, Format format) {
        fit(pixels, eye.size(), format);
        pixels.upload(eye.data, eye.stride);
    };
    if (task.cost == Cost::colour) return upload(eye_of(task.colour, side), Format::rgba8);
    upload(eye_of(task.grey, side), Format::r8);
    if (search_.census) codes_[int(side)].fit(pixels.size(), Format::r32i);
}

void MatchPasses::match() const {
    begin();
    // Selection lags one disparity behind, so the last turn may have nothing new to aggregate.
    for (int first = search_.range.min, slot = 0; first <= search_.range.max + 1;
         first += kDisparitiesPerPass, slot ^= 1) {
        if (first <= search_.range.max) {
            compute_costs(first);
            aggregate(slot);
        }
        select(first, window_sums(slot ^ 1), window_sums(slot));
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    gl::check("matching");
}

void MatchPasses::begin() const {
    constexpr float kFarthest = 1;
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_CULL_FACE);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LESS);
    uniforms_.bind(0, search_);
    map_.framebuffer.bind();
    glClearBufferfv(GL_DEPTH, 0, &kFarthest);
    for (int eye = 0; eye < 2 && search_.census; ++eye) {
        codes_[eye].framebuffer.bind();
        pixels_[eye].bind(0);
        census_.draw();
    }
}

void MatchPasses::compute_costs(int first_disparity) const {
    for (int eye = 0; eye < 2; ++eye) {
        pixels_[eye].bind(eye);
        codes_[eye].texture.bind(2 + eye);
    }
    costs_.draw(cost_, first_disparity);
}

void MatchPasses::aggregate(int slot) const {
    costs_.texture.bind(0);
    row_sums_.draw(aggregate_, 0);
    row_sums_.texture.bind(0);
    window_sums_[slot].draw(aggregate_, 1);
}

void MatchPasses::select(int first_disparity, const gl::Texture& older_sums, const gl::Texture& newest_sums) const {
    older_sums.bind(0);
    newest_sums.bind(1);
    glEnable(GL_DEPTH_TEST);
    map_.draw(select_, first_disparity);
    glDisable(GL_DEPTH_TEST);
}

std::size_t MatchPasses::bytes_needed(Size size, Cost cost) {
    using gl::texel_bytes;
    const std::size_t eye = texel_bytes(cost == Cost::colour ? Format::rgba8 : Format::r8) +
                            (cost == Cost::census ? texel_bytes(Format::r32i) : 0);
    return size.area() * (2 * eye + texel_bytes(Format::rgba16i) + 3 * texel_bytes(Format::rgba32i) +
                          texel_bytes(Format::depth32f) + texel_bytes(Format::r16i));
}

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
