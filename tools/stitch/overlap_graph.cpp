#include "tools/stitch/overlap_graph.hpp"

#include <map>
#include <tuple>

namespace midview::stitching {

SpanningTree spanning_tree(int root, std::span<const Link> links) {
    SpanningTree tree{{root}, {}};
    std::map<int, int> depths{{root, 0}};
    for (;;) {
        const Link* best = nullptr;
        for (const Link& link : links) {
            if (depths.contains(link.first) == depths.contains(link.second)) continue;
            if (!best || link.overlap.support > best->overlap.support) best = &link;
        }
        if (!best) return tree;
        const int parent = depths.contains(best->first) ? best->first : best->second;
        const int child = best->other(parent);
        tree.total_depth += depths[child] = depths[parent] + 1;
        tree.photos.push_back(child);
        tree.links.push_back(int(best - links.data()));
    }
}

SpanningTree central_tree(std::span<const Link> links, std::span<const std::size_t> areas) {
    const auto merit = [&](const SpanningTree& tree) {
        return std::tuple(tree.photos.size(), -tree.total_depth, areas[tree.photos.front()]);
    };
    SpanningTree best = spanning_tree(0, links);
    for (int root = 1; root < int(areas.size()); ++root) {
        SpanningTree tree = spanning_tree(root, links);
        if (merit(tree) > merit(best)) best = std::move(tree);
    }
    return best;
}

}  // namespace midview::stitching
