#include "stereo/bp/bp_matcher.hpp"

#include <algorithm>

#include "core/parameters.hpp"
#include "core/trace/trace.hpp"
#include "stereo/bp/problem.hpp"

namespace midview::bp {

VolumePyramid::VolumePyramid(std::byte* storage, Size picture, int labels, int levels, bool with_finest_messages) {
    std::size_t end = 0;
    const auto place = [&](int level, int pixel_bytes) {
        const Volume volume{storage ? reinterpret_cast<std::uint8_t*>(storage) + end : nullptr,
                            level_size(picture, level), pixel_bytes};
        end += volume.total_bytes();
        total_bytes = std::max(total_bytes, end);
        return volume;
    };
    // A level reads only its parent's messages, so the odd levels share one message volume and the even levels another.
    const auto place_messages = [&](int largest) {
        if (largest >= levels) return;
        const Volume shared = place(largest, kDirections * labels);
        for (int level = largest; level < levels; level += 2) {
            messages[level] = {shared.bytes, level_size(picture, level), shared.pixel_bytes};
        }
    };
    place_messages(1);
    const std::size_t dead_after_level_one = end;
    place_messages(2);
    for (int level = 1; level < levels; ++level) data[level] = place(level, labels);
    end = dead_after_level_one;
    data[0] = place(0, labels);
    if (with_finest_messages) messages[0] = place(0, kDirections * labels);
}

}  // namespace midview::bp

namespace midview {
namespace {

std::size_t volume_bytes(const Device& device, Size size, int disparities, const BpSettings& settings) {
    if constexpr (kWithCuda) {
        if (device.is_cuda()) return bp::bytes_on_cuda(device, size, disparities, settings);
    }
    return bp::bytes_on_cpu(size, disparities, settings);
}

}  // namespace

void BpSettings::declare(Parameters& parameters, const Prerequisite& differences) {
    constexpr int kMaxTruncation = bp::kMaxCost / 3;
    parameters.group("Belief propagation");
    parameters.number("bp-levels", levels, {1, kMaxBpLevels}, "",
                      "Sizes that belief propagation runs at, coarsest first");
    parameters.number("bp-iterations", iterations, {2, 100}, "", "Checkerboard updates on each level");
    parameters.number("bp-smoothness", smoothness, {1, bp::kMaxCost}, "",
                      "The cost of each pixel of disparity between neighbours");
    parameters.number("bp-smoothness-limit", smoothness_limit, {1, bp::kMaxCost}, "",
                      "The most that a jump in disparity between neighbours costs");
    parameters
        .number("bp-truncation", truncation, {1, kMaxTruncation}, "levels",
                "The most that a grey or colour difference counts in belief propagation")
        .needs(differences);
}

BpMatcher::BpMatcher(Device device) : device_(std::move(device)) {}

void BpMatcher::match(const MatchTask& task, const BpSettings& settings, ImageView<Disparity> left_map) {
    if (left_map.empty()) return;
    const TraceScope scope(device_, "belief propagation");
    volumes_.reserve(device_.memory(), volume_bytes(device_, left_map.size(), task.range.count(), settings));
    const bp::Problem problem{prepare_cost_images(device_, task, settings.truncation, census_), task.range, settings,
                              left_map};
    if constexpr (kWithCuda) {
        if (device_.is_cuda()) return bp::solve_on_cuda(device_, problem, volumes_.data());
    }
    cost_rows_.load(problem.images, problem.range);
    bp::solve_on_cpu(problem, cost_rows_, volumes_.data());
}

std::size_t BpMatcher::bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const BpSettings& settings) {
    return volume_bytes(device, size, disparities, settings) + census_bytes(size, cost) +
           (device.is_cuda() ? 0 : CostRows::bytes_needed(size, disparities, cost));
}

}  // namespace midview
