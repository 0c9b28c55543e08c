#include "stereo/cost/cost_images.hpp"

namespace midview {

CostImages CostImageStore::prepare(const Device& device, const MatchTask& task, int truncation) {
    const Size size = task.size();
    if (task.cost == Cost::census) {
        census_transform(device, task.grey.left, left_.resize(device, size));
        census_transform(device, task.grey.right, right_.resize(device, size));
    }
    return {task.cost, cost_limit(task.cost, truncation), size, task.grey, task.colour, {left_, right_}};
}

std::size_t CostImageStore::bytes_needed(Size size, Cost cost) {
    return cost == Cost::census ? 2 * size.area() * sizeof(CensusCode) : 0;
}

}  // namespace midview
