// The graph whose nodes are photos and whose links are their overlaps, and its spanning trees.
#pragma once

#include <span>
#include <vector>

#include "core/camera.hpp"

namespace midview::stitching {

/// The positions of one scene point in the pixels of two photos.
struct Correspondence {
    Point first;
    Point second;
    float error;  ///< The uncertainty in the second photo, up to a factor that all correspondences share.
};

struct Overlap {
    std::vector<Correspondence> correspondences;  ///< A few dozen, spread evenly over the overlap.
    int support = 0;                              ///< The number of matched corners that were merged into them.
};

struct Link {
    int first = 0;
    int second = 0;
    int first_level = 0;  ///< The pyramid levels at which the two photos show the scene at about the same scale.
    int second_level = 0;
    Overlap overlap = {};

    int other(int photo) const { return photo == first ? second : first; }
};

/// A spanning tree of the photos that are connected to its root.
struct SpanningTree {
    std::vector<int> photos;  ///< The root comes first, and every photo comes after its parent.
    std::vector<int> links;   ///< The link with index links[i] joins photos[i + 1] to its parent.
    int total_depth = 0;
};

/// Returns the maximum spanning tree from `root`, with the links weighted by their support (Prim's algorithm).
SpanningTree spanning_tree(int root, std::span<const Link> links);

/// Returns the spanning tree of the largest connected group, rooted at its most central photo. Among equally central
/// photos the one with the larger area wins, and then the earlier one.
SpanningTree central_tree(std::span<const Link> links, std::span<const std::size_t> areas);

}  // namespace midview::stitching
