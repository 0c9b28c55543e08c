#include "stereo/bp/bp_matcher.hpp"

#include "core/trace/trace.hpp"
#include "stereo/bp/problem.hpp"

namespace midview {
namespace {

std::size_t volume_bytes(const Device& device, Size size, int disparities, const BpSettings& settings) {
    if constexpr (kWithCuda) {
        if (device.is_cuda()) return bp::bytes_on_cuda(device, size, disparities, settings);
    }
    return bp::bytes_on_cpu(size, disparities, settings);
}

}  // namespace

BpMatcher::BpMatcher(Device device) : device_(std::move(device)) {}

void BpMatcher::match(const MatchTask& task, const BpSettings& settings, ImageView<Disparity> left_map) {
    if (left_map.empty()) return;
    const TraceScope scope(device_, "belief propagation");
    volumes_.reserve(device_.memory(), volume_bytes(device_, left_map.size(), task.range.count(), settings));
    const bp::Problem problem{images_.prepare(device_, task, settings.truncation), task.range, settings, left_map};
    if constexpr (kWithCuda) {
        if (device_.is_cuda()) return bp::solve_on_cuda(device_, problem, volumes_.data());
    }
    cost_rows_.load(problem.images, problem.range);
    bp::solve_on_cpu(problem, cost_rows_, volumes_.data());
}

std::size_t BpMatcher::bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const BpSettings& settings) {
    return volume_bytes(device, size, disparities, settings) + CostImageStore::bytes_needed(size, cost) +
           (device.is_cuda() ? 0 : CostRows::bytes_needed(size, disparities, cost));
}

}  // namespace midview
