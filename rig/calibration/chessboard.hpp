// Finds a chessboard's inner corners in the two eyes of a pair.
#pragma once

#include <vector>

#include "core/camera.hpp"
#include "core/stereo.hpp"

namespace midview {

struct Board {
    Size corners;      ///< Inner ones, where four squares meet.
    float square = 0;  ///< In millimetres.
};

/// Row by row along the board, and in the same order in both eyes. An eye that does not show the whole board has none.
struct BoardSighting {
    std::vector<Point> left;
    std::vector<Point> right;

    bool complete() const { return !left.empty() && !right.empty(); }
};

/// For eyes in host memory.
BoardSighting find_board(const StereoPair& eyes, Size corners);

/// The farthest that one of the left eye's corners has moved, in pixels.
float movement(const BoardSighting& a, const BoardSighting& b);

}  // namespace midview
