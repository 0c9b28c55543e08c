// The local matcher as fragment shaders (shaders/match/), for any OpenGL 4.5 card. Four disparities at a time, one in
// each channel of a texel, go through a cost pass, two aggregation passes and winner-take-all by the depth test.
#pragma once

#include <memory>

#include "core/gl/program.hpp"
#include "core/gl/texture.hpp"
#include "stereo/local/local_matcher.hpp"

namespace midview {

/// The passes and their textures, for the current OpenGL context. K1 to K3 are the steps' names in the paper of Rogmans
/// et al. They are public so that the benchmarks can time each alone.
class MatchPasses {
public:
    /// A texel's channels hold this many consecutive disparities.
    static constexpr int kDisparitiesPerPass = 4;

    /// Uploads the task's pictures from host memory.
    void load(const MatchTask& task, const LocalSettings& settings, float position);
    /// Queues all the steps below for the whole range, which leaves the result in map().
    void match() const;
    const gl::Texture& map() const { return map_.texture; }

    /// Sets the GL state and runs the census transform. No other drawing may come between this and the steps below.
    void begin() const;
    /// K1 computes the costs of four disparities.
    void compute_costs(int first_disparity) const;
    /// K2 aggregates those costs into window_sums(slot). `slot` is 0 or 1.
    void aggregate(int slot) const;
    const gl::Texture& window_sums(int slot) const { return window_sums_[slot].texture; }
    /// K3 is winner-take-all. `newest_sums` start at `first_disparity`, and `older_sums` are the four before them. The
    /// candidates run from `first_disparity` - 1, so that each has both neighbours for the sub-pixel fit.
    void select(int first_disparity, const gl::Texture& older_sums, const gl::Texture& newest_sums) const;

    static std::size_t bytes_needed(Size size, Cost cost);

private:
    /// A texture that passes draw into.
    struct Target {
        /// Recreates the texture unless it already has that size.
        void fit(Size size, gl::Format format, const gl::Texture* depth = nullptr);
        /// Runs `program` over the whole texture. `argument` is its uniform at location 0.
        void draw(const gl::Program& program, int argument) const;

        gl::Texture texture;
        gl::Framebuffer framebuffer;
    };

    /// The uniform block of shaders/match/search_block.glsl, field for field.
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
    gl::Texture lowest_sums_;
    Target map_;
};

/// A GlMatcher has the interface and the results of a LocalMatcher, for views in host memory. It uses the thread's
/// current context or else makes a surfaceless one, and must stay on that thread. Each call blocks until its map is
/// written.
class GlMatcher {
public:
    explicit GlMatcher(const Device& device);

    void match(const MatchTask& task, const LocalSettings& settings, ImageView<Disparity> left_map);
    void match_view(const MatchTask& task, const LocalSettings& settings, float position, ImageView<Disparity> map);

    /// Returns the bytes of the matcher's textures.
    static std::size_t bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const LocalSettings& settings);

private:
    std::shared_ptr<void> context_;
    MatchPasses passes_;
};

}  // namespace midview
