#include "stereo/local/local_matcher.hpp"

#include "core/parameters.hpp"
#include "core/trace/trace.hpp"
#include "stereo/local/search.hpp"

namespace midview {

void LocalSettings::declare(Parameters& parameters, const Prerequisite& differences) {
    parameters.size("local-window", window, {3, kMaxWindowSide, 2}, "Pixels that the local matcher sums costs over");
    parameters.choice("local-window-shape", window_shape,
                      {{"box", WindowShape::box}, {"weighted", WindowShape::weighted}},
                      "Whether the local matcher's window favours its centre");
    parameters
        .number("local-truncation", truncation, {1, kNoTruncation}, "levels",
                "The most that a grey or colour difference counts in the local matcher; 255 is plain SAD")
        .needs(differences);
}

LocalMatcher::LocalMatcher(Device device) : device_(std::move(device)) {}

void LocalMatcher::match(const MatchTask& task, const LocalSettings& settings, ImageView<Disparity> left_map) {
    match_view(task, settings, 0, left_map);
}

void LocalMatcher::match_view(const MatchTask& task, const LocalSettings& settings, float position,
                              ImageView<Disparity> map) {
    if (map.empty()) return;
    const TraceScope scope(device_, "local match");
    const local::Search search{
        .images = prepare_cost_images(device_, task, settings.truncation, census_),
        .range = task.range,
        .window = {settings.window.width / 2, settings.window.height / 2, settings.window_shape},
        .view = local::View::at(position),
        .subpixel = settings.subpixel,
        .map = map,
    };
    if constexpr (kWithCuda) {
        if (device_.is_cuda()) return local::search_on_cuda(device_, search, lowest_sums_);
    }
    if (task.cost == Cost::census && search.has_16_bit_sums() && search.view.position == 0) {
        return local::search_census_on_cpu(search);
    }
    cost_rows_.load(search.images, search.range);
    local::search_on_cpu(search, cost_rows_);
}

std::size_t LocalMatcher::bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                       const LocalSettings& /*settings*/) {
    return census_bytes(size, cost) +
           (device.is_cuda() ? size.area() * sizeof(std::uint32_t) : CostRows::bytes_needed(size, disparities, cost));
}

}  // namespace midview
