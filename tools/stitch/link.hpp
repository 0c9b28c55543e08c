// What is known of overlapping photographs, and the graph that they form.
#pragma once

#include <span>
#include <vector>

#include "core/camera.hpp"

namespace midview::stitching {

/// One point of the scene, in the pixels of two photographs.
struct Tie {
    Point first;
    Point second;
    float error;  ///< How far off it may be in the second, up to a factor that all ties share.
};

struct Overlap {
    std::vector<Tie> ties;  ///< A few dozen, evenly spread.
    int support = 0;        ///< The corners that they stand for.
};

struct Link {
    int first = 0;
    int second = 0;
    int first_level = 0;  ///< Where the two show the scene at about one scale.
    int second_level = 0;
    Overlap overlap = {};

    int other(int photograph) const { return photograph == first ? second : first; }
};

/// The photographs that links connect to one of them.
struct Tree {
    std::vector<int> photographs;  ///< From the root outwards.
    std::vector<int> links;        ///< Number i joins photograph i + 1 to an earlier one.
    int total_depth = 0;
};

/// Takes the best supported links.
Tree grow_tree(int root, std::span<const Link> links);

/// Of the largest group, from its most central photograph. `areas` decide between equals, and then the order.
Tree central_tree(std::span<const Link> links, std::span<const std::size_t> areas);

}  // namespace midview::stitching
