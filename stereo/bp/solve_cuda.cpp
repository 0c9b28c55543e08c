// The order of belief propagation's steps on CUDA.
#include "stereo/bp/kernels.hpp"

namespace midview::bp {
namespace {

Pyramid lay_out(const Device& device, std::byte* storage, Size size, int disparities, const BpSettings& settings) {
    const int labels = padded_labels(disparities);
    return {storage, size, labels, settings.levels, !can_fuse(device, labels, settings.iterations)};
}

void run_level(const Device& device, const Problem& problem, const Pyramid& pyramid, int level) {
    const Volume& data = pyramid.data[level];
    const Volume& messages = pyramid.messages[level];
    const int iterations = problem.settings.iterations;
    const int per_sweep = can_fuse(device, data.pixel_bytes, iterations) ? iterations : 1;
    for (int first = 0; first < iterations; first += per_sweep) {
        const bool makes_map = level == 0 && first + per_sweep == iterations;
        const Volume& source = first == 0 ? pyramid.messages[level + 1] : messages;
        run_sweep(device, problem, {data, source, makes_map ? Volume{} : messages, first, per_sweep});
    }
}

}  // namespace

std::size_t bytes_on_cuda(const Device& device, Size size, int disparities, const BpSettings& settings) {
    return lay_out(device, nullptr, size, disparities, settings).total_bytes;
}

void solve_on_cuda(const Device& device, const Problem& problem, std::byte* storage) {
    const Pyramid pyramid = lay_out(device, storage, problem.map.size(), problem.range.count(), problem.settings);
    const int levels = problem.settings.levels;
    if (levels > 1) score_pixels(device, problem, 1, pyramid.data[1]);
    for (int level = 2; level < levels; ++level) coarsen(device, pyramid.data[level - 1], pyramid.data[level]);
    for (int level = levels - 1; level > 0; --level) run_level(device, problem, pyramid, level);
    score_pixels(device, problem, 0, pyramid.data[0]);
    run_level(device, problem, pyramid, 0);
}

}  // namespace midview::bp
