#include "stereo/sgm/sgm_matcher.hpp"

#include <optional>

#include "core/error.hpp"
#include "core/for_each_pixel.hpp"
#include "stereo/sgm/engines.hpp"

namespace midview {
namespace {

struct RightWinners {
    ImageView<const sgm::Key> keys;
    DisparityRange range;
    ImageView<Disparity> map;

    MIDVIEW_HD void operator()(int x, int y) const {
        const bool ever_matched = x + range.max >= 0 && x + range.min < map.width;
        map(x, y) = ever_matched ? Disparity((range.min + sgm::label_of(keys(x, y))) * kSubpixels) : kUnknownDisparity;
    }
};

}  // namespace

void SgmSettings::declare(Parameters& parameters, const Prerequisite& differences) {
    parameters.group("Semi-global matcher");
    parameters.choice<int>("paths", paths, {{"1", 1}, {"2", 2}, {"4", 4}, {"8", 8}, {"16", 16}},
                           "Directions from which costs are gathered");
    parameters.number("p1", p1, {0, sgm::kMaxP2}, "", "Penalty for a step of one disparity; a cost is at most 32");
    parameters.number("p2", p2, {0, sgm::kMaxP2}, "", "Penalty for a larger jump; up to 95 is fastest");
    parameters.number("p2-edge", edge_step, {0, 255}, "levels", "The grey step that halves P2; 0 keeps P2 constant");
    parameters.number("sad-window", sad_window, {3, 7, 2}, "px", "Window of the grey and colour costs")
        .needs(differences);
    parameters.number("uniqueness", uniqueness, {0, 50}, "%", "Drop a match unless it beats every other by this much");
}

void SgmSettings::check() const {
    if (p1 > p2) throw UsageError("--p1 {} is above --p2 {}: a step cannot cost more than a jump; lower --p1", p1, p2);
}

struct SgmMatcher::Engines {
    sgm::CpuEngine cpu;
    sgm::VolumeEngine volume;
    std::optional<sgm::FusedEngine> fused;
};

SgmMatcher::SgmMatcher(Device device) : device_(std::move(device)), engines_(std::make_unique<Engines>()) {}

SgmMatcher::~SgmMatcher() = default;

void SgmMatcher::match(const MatchTask& task, const SgmSettings& settings, ImageView<Disparity> left_map,
                       ImageView<Disparity> right_map) {
    settings.check();
    const sgm::Config config{settings, task.range};
    const sgm::Winners winners{left_map, right_keys_.resize(device_, right_map.size())};
    if (!device_.is_cuda()) {
        engines_->cpu.match(task, config, winners);
    } else if constexpr (kWithCuda) {
        // The idle engine releases its volumes, so that bytes_needed() stays true.
        if (sgm::FusedEngine::supports(task.range.count(), task.cost, settings)) {
            engines_->volume = {};
            if (!engines_->fused) engines_->fused.emplace(device_);
            engines_->fused->match(device_, task, config, winners);
        } else {
            engines_->fused.reset();
            engines_->volume.match(device_, task, config, winners);
        }
    }
    for_each_pixel(device_, right_map.size(), RightWinners{right_keys_, task.range, right_map});
}

std::size_t SgmMatcher::bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                     const SgmSettings& settings) {
    if constexpr (kWithCuda) {
        if (device.is_cuda()) {
            return sgm::FusedEngine::supports(disparities, cost, settings)
                       ? sgm::FusedEngine::bytes_needed(size, disparities, settings)
                       : sgm::VolumeEngine::bytes_needed(size, disparities);
        }
    }
    return sgm::CpuEngine::bytes_needed(size, disparities, cost);
}

}  // namespace midview
