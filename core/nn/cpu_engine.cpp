// A direct convolution on the CPU. A thread converts the input of a short run of one row to floats, which then stay in
// its cache, and keeps the sums of six pixels and two vectors of output channels in registers.
#include <algorithm>

#include "core/nn/engines.hpp"

// Each target adds a pass of the compiler. Unlike the matchers, a convolution is much faster with AVX-512.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nn/cpu_engine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace midview::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kChannelBlock>;
using Halves = hn::Rebind<hwy::float16_t, Floats>;

constexpr int kTilePixels = 6;
constexpr int kRunPixels = 8 * kTilePixels;

/// Returns how many input pixels of a row a run of `count` results reads.
int input_span(ConvolutionShape shape, int count) {
    return (count - 1) * shape.stride + shape.side;
}

hn::Vec<Floats> load_halves(const Half* from) {
    return hn::PromoteTo(Floats(), hn::LoadU(Halves(), reinterpret_cast<const hwy::float16_t*>(from)));
}

/// Converts the input that a run reads to `rows`, with zeros outside the picture.
void convert_input(const ConvolutionTask& task, int n, int first_x, int y, int count, float* HWY_RESTRICT rows) {
    const Floats floats;
    const auto [inputs, outputs, side, stride] = task.shape;
    for (int row = 0; row < side; ++row) {
        float* to = rows + row * input_span(task.shape, kRunPixels) * inputs;
        for (int column = 0; column < input_span(task.shape, count); ++column, to += inputs) {
            const int from_x = first_x * stride + column - side / 2, from_y = y * stride + row - side / 2;
            const Half* from = task.input.contains(from_x, from_y) ? task.input.pixel(n, from_x, from_y) : nullptr;
            for (int c = 0; c < inputs; c += hn::Lanes(floats)) {
                hn::StoreU(from ? load_halves(from + c) : hn::Zero(floats), floats, to + c);
            }
        }
    }
}

/// Sums a tile of pixels for the two vectors of output channels that start at `channel`.
template <class Tag>
void multiply_tile(Tag tag, const ConvolutionTask& task, const float* rows, int channel, float* HWY_RESTRICT sums) {
    const auto [inputs, outputs, side, stride] = task.shape;
    const int row_terms = side * inputs;
    const std::ptrdiff_t pixel_step = stride * inputs;
    const int channels[2] = {channel, channel + int(hn::Lanes(tag))};
    const float* kernel[2];
    hn::Vec<Tag> tile[2][kTilePixels];
    for (int v = 0; v < 2; ++v) {
        const int in_block = channels[v] % kChannelBlock;
        kernel[v] = static_cast<const float*>(task.kernel) + (channels[v] - in_block) * side * row_terms + in_block;
        for (auto& sum : tile[v]) sum = hn::LoadU(tag, task.bias + channels[v]);
    }
    for (int row = 0; row < side; ++row) {
        const float* input = rows + row * input_span(task.shape, kRunPixels) * inputs;
        for (int term = 0; term < row_terms; ++term, ++input) {
            const auto low = hn::LoadU(tag, kernel[0]), high = hn::LoadU(tag, kernel[1]);
            kernel[0] += kChannelBlock;
            kernel[1] += kChannelBlock;
#pragma GCC unroll 6
            for (int i = 0; i < kTilePixels; ++i) {
                const auto value = hn::Set(tag, input[i * pixel_step]);
                tile[0][i] = hn::MulAdd(value, low, tile[0][i]);
                tile[1][i] = hn::MulAdd(value, high, tile[1][i]);
            }
        }
    }
#pragma GCC unroll 6
    for (int i = 0; i < kTilePixels; ++i) {
        hn::StoreU(tile[0][i], tag, sums + i * outputs + channels[0]);
        hn::StoreU(tile[1][i], tag, sums + i * outputs + channels[1]);
    }
}

void multiply_run(const ConvolutionTask& task, const float* rows, int count, float* sums) {
    const ConvolutionShape shape = task.shape;
    int channel = 0;
    const auto multiply_with = [&](auto tag) HWY_ATTR {
        for (const int step = 2 * int(hn::Lanes(tag)); channel + step <= shape.outputs; channel += step) {
            for (int x = 0; x < count; x += kTilePixels) {
                multiply_tile(tag, task, rows + x * shape.stride * shape.inputs, channel, sums + x * shape.outputs);
            }
        }
    };
    multiply_with(Floats());
    multiply_with(hn::CappedTag<float, kChannelBlock / 2>());  // Two AVX-512 vectors can be too wide for the rest.
}

/// Applies the epilogue to one pixel's sums, and writes them to the output at (x, y).
void write_pixel(const ConvolutionTask& task, const float* sums, int n, int x, int y) {
    const Floats floats;
    const Half* residual = task.epilogue.residual.data ? task.epilogue.residual.pixel(n, x, y) : nullptr;
    auto* output = reinterpret_cast<hwy::float16_t*>(task.output.pixel(n, x, y));
    for (int c = 0; c < task.shape.outputs; c += hn::Lanes(floats)) {
        auto value = hn::LoadU(floats, sums + c);
        if (task.epilogue.relu) value = hn::Max(value, hn::Zero(floats));
        if (residual) value = hn::Add(value, load_halves(residual + c));
        value = hn::Clamp(value, hn::Set(floats, -kLargestHalf), hn::Set(floats, kLargestHalf));
        hn::StoreU(hn::DemoteTo(Halves(), value), Halves(), output + c);
    }
}

/// Computes the result's rows from `begin` to before `end`, counted through the whole batch.
void convolve_rows(const ConvolutionTask& task, int begin, int end) {
    const ConvolutionShape shape = task.shape;
    const int scale = task.epilogue.enlargement;
    std::vector<float> rows(shape.side * input_span(shape, kRunPixels) * shape.inputs);
    std::vector<float> sums(kRunPixels * shape.outputs);
    for (int row = begin; row < end; ++row) {
        const int n = row / task.size.height, y = row % task.size.height;
        for (int first = 0; first < task.size.width; first += kRunPixels) {
            const int count = std::min(kRunPixels, task.size.width - first);
            convert_input(task, n, first, y, round_up(count, kTilePixels), rows.data());
            multiply_run(task, rows.data(), count, sums.data());
            for (int to_y = y * scale; to_y < std::min((y + 1) * scale, task.output.height); ++to_y) {
                for (int to_x = first * scale; to_x < std::min((first + count) * scale, task.output.width); ++to_x) {
                    write_pixel(task, sums.data() + (to_x / scale - first) * shape.outputs, n, to_x, to_y);
                }
            }
        }
    }
}

}  // namespace
}  // namespace midview::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace midview::nn {
namespace {

HWY_EXPORT(convolve_rows);

}  // namespace

/// The order is: block of outputs, row, column, input, output within the block.
std::vector<float> pack_for_cpu(ConvolutionShape shape, std::span<const Half> kernel) {
    const int taps = shape.side * shape.side;
    std::vector<float> packed;
    for (int block = 0; block < shape.outputs; block += kChannelBlock) {
        for (int tap = 0; tap < taps; ++tap) {
            for (int input = 0; input < shape.inputs; ++input) {
                for (int output = block; output < block + kChannelBlock; ++output) {
                    packed.push_back(to_float(kernel[(output * shape.inputs + input) * taps + tap]));
                }
            }
        }
    }
    return packed;
}

void convolve_on_cpu(const ConvolutionTask& task) {
    parallel_for(task.input.batch * task.size.height, [&](int begin, int end) {
        HWY_DYNAMIC_DISPATCH(convolve_rows)(task, begin, end);
    });
}

}  // namespace midview::nn
#endif
