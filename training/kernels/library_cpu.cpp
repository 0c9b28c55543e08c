// The scene generator and the matcher as plain loops, for tests and for machines without CUDA.
#include <algorithm>
#include <array>

#include "library.hpp"

namespace midview::training {
namespace {

void aggregate_line(const MatchJob& job, int picture, Path path, int line) {
    std::array<int, kLabels> last{}, now{};
    int least = 0, last_grey = 0;
    for (int step = 0; step < path.steps(job); ++step) {
        int x = 0, y = 0;
        path.locate(job, line, step, x, y);
        const std::size_t at = job.index(picture, x, y);
        const int p2 = jump_penalty(job.grey[at], last_grey);
        std::uint16_t* sums = job.sums + at * kLabels;
        for (int label = 0; label < kLabels; ++label) {
            const int below = last[greater(label - 1, 0)], above = last[lesser(label + 1, kLabels - 1)];
            now[label] = matching_cost(job, picture, job.ranges[picture], x, y, label) +
                         transition_cost(last[label], below, above, least, p2);
            sums[label] = (path.number == 0 ? 0 : sums[label]) + now[label];
        }
        last = now;
        least = *std::min_element(now.begin(), now.end());
        last_grey = job.grey[at];
    }
}

void winner_takes_all(const MatchJob& job, int picture, int x, int y) {
    const std::size_t at = job.index(picture, x, y);
    const std::uint16_t* sums = job.sums + at * kLabels;
    const int best = int(std::min_element(sums, sums + kLabels) - sums);
    const float offset = subpixel_offset(sums[greater(best - 1, 0)], sums[best], sums[lesser(best + 1, kLabels - 1)]);
    job.disparity[at] = float(job.ranges[picture].low + best) + offset;
}

template <class Job, class Function>
void for_each_pixel(const Job& job, int pictures, Function function) {
    for (int picture = 0; picture < pictures; ++picture) {
        for (int i = 0; i < job.width * job.height; ++i) function(picture, i % job.width, i / job.width);
    }
}

}  // namespace

int scene_bytes() {
    return sizeof(Scene);
}

int render_scenes(const RenderJob* job, void* /*stream*/) {
    for (int scene = 0; scene < job->count; ++scene) job->build(scene);
    for_each_pixel(*job, job->count * job->views, [&](int view, int x, int y) { job->render(view, x, y); });
    return 0;
}

int match_pairs(const MatchJob* job, void* /*stream*/) {
    for_each_pixel(*job, 2 * job->count, [&](int picture, int x, int y) { census_transform(*job, picture, x, y); });
    for (int picture = 0; picture < job->count; ++picture) {
        for (Path path{0}; path.number < kPaths; ++path.number) {
            for (int line = 0; line < path.lines(*job); ++line) aggregate_line(*job, picture, path, line);
        }
    }
    for_each_pixel(*job, job->count, [&](int picture, int x, int y) { winner_takes_all(*job, picture, x, y); });
    return 0;
}

}  // namespace midview::training
