// The local matcher's fragment passes, for the current OpenGL context.
#pragma once

#include "core/gl/program.hpp"
#include "core/gl/texture.hpp"
#include "core/stereo.hpp"
#include "stereo/local/local_settings.hpp"
#include "stereo/matcher.hpp"

namespace midview {

class MatchPasses {
public:
    /// A texel's channels hold this many consecutive disparities.
    static constexpr int kDisparitiesPerPass = 4;

    /// Uploads the task's pictures from host memory.
    void load(const MatchTask& task, const LocalSettings& settings, float position);
    /// Queues all the steps below, over the whole range.
    void match();
    const gl::Texture& map() const { return map_.texture; }

    /// Readies the steps, which other drawing must not come between.
    void begin() const;
    /// K1.
    void compute_costs(int first_disparity) const;
    /// K2. Returns the window sums, which last until the next call but one.
    const gl::Texture& aggregate();
    /// K3, given the sums from `first_disparity` and those before them. It lags one disparity behind.
    void select(int first_disparity, const gl::Texture& older_sums, const gl::Texture& newest_sums) const;

    static std::size_t bytes_needed(Size size, Cost cost);

private:
    /// A texture that passes draw into.
    struct Target {
        /// Remakes it unless it already has that size.
        void fit(Size size, gl::Format format, const gl::Texture* depth = nullptr);
        /// `argument` is the program's one plain uniform.
        void draw(const gl::Program& program, int argument) const;

        gl::Texture texture;
        gl::Framebuffer framebuffer;
    };

    /// shaders/match/search_block.glsl.
    struct SearchBlock {
        Size size;
        int radius_x;
        int radius_y;
        DisparityRange range;
        int position;
        int cost_limit;
        int neutral_cost;
        int census;
        int weighted;
        int subpixel;
    };

    void load_eye(const MatchTask& task, Side side);

    gl::Program census_{"whole.vert", "match/census.frag"};
    gl::Program cost_{"whole.vert", "match/cost.frag"};
    gl::Program aggregate_{"whole.vert", "match/aggregate.frag"};
    gl::Program select_{"whole.vert", "match/select.frag"};
    SearchBlock search_{};
    gl::UniformBuffer uniforms_{sizeof(SearchBlock)};
    gl::Texture pixels_[2];
    Target codes_[2];
    Target costs_;
    Target row_sums_;
    Target window_sums_[2];
    int newest_ = 0;
    gl::Texture lowest_sums_;
    Target map_;
};

}  // namespace midview
