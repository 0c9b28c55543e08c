// The networks' weights, read from a safetensors file. docs/training.md describes the file.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/nn/tensor.hpp"

namespace midview::nn {

/// Named half-precision arrays in host memory. Every failure throws an Error that names the file.
class Weights {
public:
    using Shape = std::vector<std::uint64_t>;

    /// Reads the file at `path`, or the weights that are built into the program if the path is empty.
    static Weights load(const std::string& path);

    /// Parses a file's bytes, and refuses them unless they are whole, of Midview's format and version, and finite.
    Weights(std::string_view bytes, std::string file_name);

    /// Returns an array's values in row-major order, or throws if it is missing or has another shape.
    const std::vector<Half>& get(const std::string& name, const Shape& shape) const;

    /// Reorders the first 4 * `planes` channels along an axis of an array. They go from the order of pixel_unshuffle by
    /// 2, which has a plane's four pixels together, to one with each pixel's planes together. Throws as get() does.
    void group_by_pixel(const std::string& name, const Shape& shape, int axis, int planes);

private:
    struct Array {
        Shape shape;
        std::vector<Half> values;
    };

    std::string file_name_;
    std::map<std::string, Array> arrays_;
};

}  // namespace midview::nn
