#include "tools/cut/graph_cut.hpp"

#include <algorithm>
#include <vector>

namespace midview {
namespace {

/// Sequential push-relabel. It discharges the active nodes in waves, and relabels globally whenever the discharges have
/// cost about as much as that does.
class PushRelabel {
public:
    explicit PushRelabel(const FlowGrid& grid) : grid_(grid), excess_(grid.excess.data), heights_(grid.heights.data) {}

    void run() {
        std::vector<int> wave;
        while (global_relabel(), !active_.empty()) {
            for (int work = 0; !active_.empty() && work <= grid_.nodes() / 2; work += int(wave.size())) {
                wave.swap(active_);
                active_.clear();
                for (const int node : wave) discharge(node);
            }
        }
    }

private:
    /// Sets exact heights by a breadth-first search from the nodes with capacity to the sink, and lists the active
    /// nodes.
    void global_relabel() {
        reached_.clear();
        active_.clear();
        for (int node = 0; node < grid_.nodes(); ++node) {
            heights_[node] = excess_[node] < 0 ? 0 : kCutOff;
            if (excess_[node] < 0) reached_.push_back(node);
        }
        for (std::size_t next = 0; next < reached_.size(); ++next) {
            const int node = reached_[next];
            for (int direction = 0; direction < kDirections; ++direction) {
                // A step off the side wraps into another row, to a node whose capacity in the reverse direction is 0.
                const int from = grid_.neighbour(node, direction);
                if (unsigned(from) >= unsigned(grid_.nodes()) || heights_[from] != kCutOff) continue;
                if (grid_.capacity(from, opposite(direction)) == 0) continue;
                heights_[from] = heights_[node] + 1;
                reached_.push_back(from);
                if (excess_[from] > 0) active_.push_back(from);
            }
        }
        std::reverse(active_.begin(), active_.end());  // Highest first, so one wave carries flow a long way.
    }

    void discharge(int node) {
        int lowest = kCutOff;
        for (int direction = 0; direction < kDirections && excess_[node] > 0; ++direction) {
            int& capacity = grid_.capacity(node, direction);
            if (capacity == 0) continue;
            const int to = grid_.neighbour(node, direction);
            if (heights_[to] >= heights_[node]) {
                lowest = std::min(lowest, heights_[to]);
                continue;
            }
            const int flow = std::min(excess_[node], capacity);
            if (excess_[to] <= 0 && excess_[to] + flow > 0) active_.push_back(to);
            capacity -= flow;
            grid_.capacity(to, opposite(direction)) += flow;
            excess_[node] -= flow;
            excess_[to] += flow;
        }
        if (excess_[node] == 0) return;
        heights_[node] = std::min(lowest + 1, kCutOff);
        if (lowest != kCutOff) active_.push_back(node);
    }

    FlowGrid grid_;
    int* excess_;
    int* heights_;
    std::vector<int> active_;
    std::vector<int> reached_;
};

}  // namespace

FlowGrid GridGraph::resize(Size size) {
    return {excess_.resize(device_, size), capacities_.resize(device_, {size.width, kDirections * size.height}),
            heights_.resize(device_, size)};
}

void GridGraph::cut() {
    const FlowGrid grid{excess_, capacities_, heights_};
    if (grid.excess.empty()) return;
    if constexpr (kWithCuda) {
        if (device_.is_cuda()) return cut_on_cuda(device_, grid, scratch_);
    }
    PushRelabel(grid).run();
}

}  // namespace midview
