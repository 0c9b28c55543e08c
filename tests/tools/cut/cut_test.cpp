#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <vector>

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"
#include "tools/cut/grab_cut.hpp"
#include "tools/cut/graph_cut.hpp"

namespace midview {
namespace {

struct Network {
    Image<int> terminals;
    Image<int> capacities;

    template <class Visit>
    void for_each_edge(Visit visit) const {
        const FlowGrid grid{
            {nullptr, terminals.width(), terminals.height()}, {const_cast<int*>(capacities.data())}, {}};
        for (int node = 0; node < grid.nodes(); ++node) {
            for (int direction = 0; direction < kDirections; ++direction) {
                const int capacity = grid.capacity(node, direction);
                if (capacity > 0) visit(node, grid.neighbour(node, direction), capacity);
            }
        }
    }
};

/// Returns random terminal weights. `tilt` biases the left half to the source and the right half to the sink, so that
/// flow must travel far.
Image<int> random_terminals(Size size, int tilt, std::mt19937& random) {
    return make_image(size, [&](int x, int) { return int(random() % 121) - 60 + (x < size.width / 2 ? tilt : -tilt); });
}

Network random_network(Size size, int most_capacity, int tilt, std::mt19937& random) {
    return {random_terminals(size, tilt, random),
            make_image({size.width, kDirections * size.height}, [&](int x, int row) {
                const int direction = row / size.height;
                const ImageView<int> bounds{nullptr, size.width, size.height};
                const bool inside = bounds.contains(x + step_x(direction), row % size.height + step_y(direction));
                return inside && random() % 5 != 0 ? int(random() % most_capacity) : 0;
            })};
}

/// Returns the maximum flow by the algorithm of Edmonds and Karp.
int plain_max_flow(const Network& network) {
    const int source = int(network.terminals.size().area()), sink = source + 1;
    std::vector<std::map<int, int>> residual(sink + 1);
    network.for_each_edge([&](int from, int to, int capacity) { residual[from][to] = capacity; });
    for (int node = 0; node < source; ++node) {
        const int terminal = network.terminals.data()[node];
        (terminal > 0 ? residual[source][node] : residual[node][sink]) = std::abs(terminal);
    }
    for (int total = 0;;) {
        std::vector<int> parent(sink + 1, -1), queue{source};
        for (std::size_t next = 0; next < queue.size() && parent[sink] < 0; ++next) {
            for (const auto& [to, capacity] : residual[queue[next]]) {
                if (capacity == 0 || parent[to] >= 0 || to == source) continue;
                parent[to] = queue[next];
                queue.push_back(to);
            }
        }
        if (parent[sink] < 0) return total;
        int flow = INT32_MAX;
        for (int node = sink; node != source; node = parent[node]) flow = std::min(flow, residual[parent[node]][node]);
        for (int node = sink; node != source; node = parent[node]) {
            residual[parent[node]][node] -= flow;
            residual[node][parent[node]] += flow;
        }
        total += flow;
    }
}

int energy(const Network& network, const Image<bool>& at_source) {
    const bool* side = at_source.data();
    int sum = 0;
    for (std::size_t node = 0; node < at_source.size().area(); ++node) {
        sum += std::max(network.terminals.data()[node] * (side[node] ? -1 : 1), 0);
    }
    network.for_each_edge([&](int from, int to, int capacity) { sum += side[from] && !side[to] ? capacity : 0; });
    return sum;
}

/// Returns which nodes lie on the source's side, and leaves the residual network in `network`.
Image<bool> cut_in_place(const Device& device, Network& network) {
    GridGraph graph(device);
    const FlowGrid grid = graph.resize(network.terminals.size());
    copy(device, network.terminals, grid.excess);
    copy(device, network.capacities, grid.capacities);
    graph.cut();
    network = {to_host(device, grid.excess), to_host(device, grid.capacities)};
    const Image<int> result = to_host(device, grid.heights);
    return make_image(result.size(), [&](int x, int y) { return result(x, y) == kCutOff; });
}

Network copy_of(const Network& network) {
    return {to_host(Device::cpu(), network.terminals.view()), to_host(Device::cpu(), network.capacities.view())};
}

Image<bool> cut(const Device& device, const Network& network) {
    Network residual = copy_of(network);
    return cut_in_place(device, residual);
}

using GridCut = OnEachDevice;
ON_EACH_DEVICE(GridCut);

TEST_P(GridCut, EnergyEqualsAPlainMaximumFlow) {
    std::mt19937 random(1);
    for (const Size size : {Size{1, 1}, Size{1, 40}, Size{70, 2}, Size{35, 13}, Size{9, 37}}) {
        for (const int most_capacity : {8, 40, 400}) {
            const Network network = random_network(size, most_capacity, int(random() % 20), random);
            EXPECT_EQ(energy(network, cut(device, network)), plain_max_flow(network));
        }
    }
}

TEST_P(GridCut, KeptFlowLeadsToTheSameCutAsAFreshStart) {
    std::mt19937 random(2);
    constexpr Size kSize{97, 61};
    Network network = random_network(kSize, 20, 5, random);
    Network residual = copy_of(network);
    cut_in_place(device, residual);
    const Image<int> changes = random_terminals(kSize, 0, random);
    for (std::size_t node = 0; node < kSize.area(); ++node) {
        network.terminals.data()[node] += changes.data()[node];
        residual.terminals.data()[node] += changes.data()[node];
    }
    EXPECT_TRUE(same_pixels(cut(device, residual), cut(device, network)));
}

TEST(GridGraph, CudaEqualsTheCpu) {
    SKIP_WITHOUT_CUDA();
    std::mt19937 random(3);
    for (const Size size : {Size{333, 187}, Size{700, 500}}) {
        const Network network = random_network(size, 30, 3, random);
        EXPECT_TRUE(same_pixels(cut(Device::cuda(), network), cut(Device::cpu(), network)));
    }
}

constexpr Size kSize{97, 61};
constexpr Rect kBox{15, 6, 70, 50};

bool in_disc(int x, int y, int centre_x) {
    return std::hypot(x - centre_x, y - 30) < 13;
}

/// Returns two red discs, at x = 33 and x = 66, on green.
Image<Rgba> two_discs() {
    return make_image(kSize, [](int x, int y) {
        const Rgba grain = colour_texture(x, y);
        const bool red = in_disc(x, y, 33) || in_disc(x, y, 66);
        return Rgba{Grey(grain.r / 4 + 150 * red), Grey(grain.g / 4 + 150 * !red), Grey(grain.b / 4), 255};
    });
}

template <class Test>
Image<Grey> mask_of(Size size, Test test) {
    return make_image(size, [&](int x, int y) { return Grey(test(x, y) ? 255 : 0); });
}

class Cutting : public OnEachDevice {
protected:
    Image<Grey> cut(const Image<Rgba>& picture, const Selection& selection, const Image<Disparity>& disparity = {},
                    DisparityRange range = {}) const {
        const Image<Rgba> colours = to_device(device, picture.view());
        const Image<Disparity> depth = to_device(device, disparity.view());
        GrabCut cutter(device);
        return to_host(device, cutter.cut(colours, selection, depth, range));
    }
};
ON_EACH_DEVICE(Cutting);

TEST_P(Cutting, FindsTheSubjectInABoxOfAnySize) {
    const Image<Grey> discs = mask_of(kSize, [](int x, int y) { return in_disc(x, y, 33) || in_disc(x, y, 66); });
    for (const Rect box : {kBox, Rect{10, -20, 500, 75}, Rect{0, 0, kSize.width, kSize.height}}) {
        EXPECT_TRUE(same_pixels(cut(two_discs(), {box}), discs));
    }
}

TEST_P(Cutting, AMaskSurvivesTheNextCut) {
    const Image<Rgba> picture = to_device(device, two_discs().view());
    GrabCut cutter(device);
    const SharedImage<Grey> both = cutter.cut(picture, {kBox});
    const SharedImage<Grey> left = cutter.cut(picture, {{15, 6, 35, 50}});
    EXPECT_EQ(to_host(device, both)(66, 30), 255);
    EXPECT_EQ(to_host(device, left)(66, 30), 0);
}

TEST_P(Cutting, StrokesDecideTheirPixels) {
    const Stroke drop{{{66, 12}, {66, 48}}, 14, false};
    const Stroke keep{{{18, 9}}, 2, true};
    const Image<Grey> mask = cut(two_discs(), {kBox, {drop, keep}});
    EXPECT_EQ(mask(33, 30), 255);
    EXPECT_EQ(mask(66, 30), 0);
    EXPECT_EQ(mask(18, 9), 255);
    EXPECT_EQ(mask(18, 50), 0);
}

TEST_P(Cutting, NothingStandsOutOfAFlatOrTinyPicture) {
    for (const Size size : {Size{1, 1}, Size{2, 9}, kSize}) {
        const Image<Rgba> flat = make_image(size, [](int, int) { return Rgba{90, 90, 90, 255}; });
        EXPECT_TRUE(same_pixels(cut(flat, {{-5, -5, 40, 40}}), mask_of(size, [](int, int) { return false; })));
    }
}

TEST_P(Cutting, DepthSeparatesASubjectFromABackgroundOfItsColours) {
    const auto picture = make_image(kSize, [](int x, int y) { return colour_texture(x, y); });
    const auto map =
        make_image(kSize, [](int x, int y) { return Disparity(kSubpixels * (in_disc(x, y, 50) ? 9 : -7)); });
    EXPECT_TRUE(same_pixels(cut(picture, {kBox}, map, {-16, 15}),
                            mask_of(kSize, [](int x, int y) { return in_disc(x, y, 50); })));
}

}  // namespace
}  // namespace midview
