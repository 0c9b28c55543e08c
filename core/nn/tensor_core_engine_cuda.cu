// A convolution as an implicit matrix product on the tensor cores.
//
// Each multiprocessor runs one block, which keeps the weights of a slice of the output channels in shared memory. The
// block's warpgroups work through tiles of pixels independently, so that some multiply while others load or store. A
// tile is 16 pixels wide, and each warp takes one or two of its rows. A row's pixels are the rows of an A operand, and
// 16 input channels are its columns. The input comes to shared memory with its halo, in chunks of 32 channels, and
// every tap of the kernel reads that one copy.
#include <cuda_fp16.h>

#include <algorithm>

#include "core/cuda.hpp"
#include "core/nn/engines.hpp"
#include "core/nn/tensor_cores.cuh"

namespace midview::nn {
namespace {

constexpr int kTileWidth = 16;
constexpr int kVectorChannels = HalfVector::kSize;
constexpr int kChunkVectors = 4;

/// The geometry of a warpgroup's tile, for a slice of kOutputs channels. Shared memory is counted in vectors.
template <int kLayerSide, int kLayerStride, int kSliceOutputs>
struct Tile {
    static constexpr int kSide = kLayerSide, kStride = kLayerStride, kOutputs = kSliceOutputs;
    static constexpr int kWarpRows = kStride == 2 || kOutputs > 64 ? 1 : 2;
    static constexpr int kHeight = kGroupWarps * kWarpRows;
    /// The most warpgroups whose sums fit a multiprocessor's registers.
    static constexpr int kMaxGroups = kWarpRows * kOutputs > 96 ? 3 : kOutputs > 32 ? 4 : kOutputs > 16 ? 5 : 6;

    static constexpr int kWarpInputRows = (kWarpRows - 1) * kStride + kSide;
    static constexpr int kInputWidth = (kTileWidth - 1) * kStride + kSide;
    static constexpr int kInputHeight = (kHeight - 1) * kStride + kSide;
    static constexpr int kRowVectors = kInputWidth * kChunkVectors;
    static constexpr int kBufferVectors = kInputHeight * kRowVectors;
    /// The weights for one vector of input channels, by tap and then by column of the sums.
    static constexpr int kWeightVectors = kSide * kSide * kOutputs;

    using Sums = float[kWarpRows][kOutputs / 2];

    /// Returns where a vector of a chunk lies in its row. The even columns come first if the stride is 2, and a pixel's
    /// vectors are swizzled, so that the eight pixels of a matrix load lie in different banks.
    __device__ static unsigned place_in_row(unsigned column, unsigned vector) {
        const unsigned slot = kStride == 1 ? column : column % 2 * (kTileWidth + 1) + column / 2;
        return slot * kChunkVectors + (vector ^ slot / 2 % kChunkVectors);
    }

    /// A lane holds two of every eight columns of the sums. The channels are assigned to the columns so that it has a
    /// run of 8 neighbouring channels in each 32, and of 4 in the last 16, and writes each run with one store.
    __device__ static constexpr int run_length(int column) { return column / 32 * 32 + 32 <= kOutputs ? 8 : 4; }
    __device__ static constexpr int channel_of(int column) {
        return column / 32 * 32 + column % 8 / 2 * run_length(column) + column % 32 / 8 * 2 + column % 2;
    }
};

/// A picture of the batch, and the top left pixel of a tile in it.
struct Corner {
    int n;
    int x;
    int y;
};

/// What a launch decides at run time.
struct Schedule {
    int columns;  ///< The tiles across and down one picture.
    int rows;
    int buffers;  ///< With 2, a warpgroup copies the next chunk while it multiplies. With 1, it copies afterwards.
};

/// The whole block copies its slice of the weights.
template <class T>
__device__ __forceinline__ void start_weights_copy(const ConvolutionTask& task, int first_output, uint4* to) {
    const auto* weights = static_cast<const uint4*>(task.kernel) + first_output;
    const unsigned count = task.shape.inputs / kVectorChannels * T::kWeightVectors;
    for (unsigned i = threadIdx.y * kGroupThreads + threadIdx.x; i < count; i += blockDim.y * kGroupThreads) {
        start_copy(to + i, weights + i / T::kOutputs * task.shape.outputs + T::channel_of(i % T::kOutputs));
    }
    commit_copies();
}

/// A warpgroup copies a chunk of a tile's input. A warp takes every fourth row, eight pixels at a time.
template <class T>
__device__ __forceinline__ void start_chunk_copy(const TensorView<const Half>& input, Corner corner, int first_vector,
                                                 uint4* buffer) {
    const int first_row = threadIdx.x / kWarpSize, first_column = threadIdx.x % kWarpSize / kChunkVectors;
    const int vector = threadIdx.x % kChunkVectors, channel = (first_vector + vector) * kVectorChannels;
    if (channel >= input.channels) return;
    const int x = corner.x * T::kStride - T::kSide / 2 + first_column;
    const int y = corner.y * T::kStride - T::kSide / 2 + first_row;
    const Half* from = input.pixel(corner.n, x, y) + channel;
    uint4* to = buffer + first_row * T::kRowVectors;
#pragma unroll
    for (int row = 0; row < T::kInputHeight; row += kGroupWarps) {
#pragma unroll
        for (int column = 0; column < T::kInputWidth; column += kWarpSize / kChunkVectors) {
            if (first_row + row >= T::kInputHeight || first_column + column >= T::kInputWidth) continue;
            start_copy(to + row * T::kRowVectors + T::place_in_row(first_column + column, vector),
                       from + (row * input.width + column) * input.stride, input.contains(x + column, y + row));
        }
    }
}

template <class T>
__device__ __forceinline__ void start_from_bias(const float* bias, typename T::Sums& sums) {
#pragma unroll
    for (int column = 0; column < T::kOutputs; column += 8) {
        const float2 pair =
            *reinterpret_cast<const float2*>(bias + T::channel_of(column) + threadIdx.x % 4 * T::run_length(column));
#pragma unroll
        for (int i = 0; i < 4 * T::kWarpRows; ++i) sums[i / 4][column / 2 + i % 4] = i % 2 == 0 ? pair.x : pair.y;
    }
}

/// Adds the products of a chunk's first `vectors`. Each row that a warp loads serves all the taps above and below it.
template <class T>
__device__ __forceinline__ void multiply_chunk(const uint4* buffer, const uint4* weights, int vectors,
                                               typename T::Sums& sums) {
    const unsigned lane = threadIdx.x % kWarpSize;
    buffer += threadIdx.x / kWarpSize * T::kWarpRows * T::kStride * T::kRowVectors;
#pragma unroll 1
    for (int vector = 0; vector < vectors; vector += 2, weights += 2 * T::kWeightVectors) {
#pragma unroll
        for (int dx = 0; dx < T::kSide; ++dx) {
            const uint4* top =
                buffer + T::place_in_row(lane % kTileWidth * T::kStride + dx, vector + lane / kTileWidth);
            uint4 rows[T::kWarpInputRows];
#pragma unroll
            for (int row = 0; row < T::kWarpInputRows; ++row) rows[row] = load_matrix(top + row * T::kRowVectors);
            begin_products();
#pragma unroll
            for (int dy = 0; dy < T::kSide; ++dy) {
                add_products(sums, rows + dy, weights + (dy * T::kSide + dx) * T::kOutputs, T::kWeightVectors);
            }
            commit_products();
        }
        await_products(sums);
    }
}

/// The channels of one pixel whose sums a lane holds, in pairs.
template <class T>
struct alignas(16) LaneChannels {
    __half2 pairs[T::kOutputs / 8];

    __device__ void load(const Half* pixel) {
        for_each_run([&]<class Run>(Run& run, int channel) { run = *reinterpret_cast<const Run*>(pixel + channel); });
    }
    __device__ void store(Half* pixel) {
        for_each_run([&]<class Run>(Run& run, int channel) { *reinterpret_cast<Run*>(pixel + channel) = run; });
    }

    template <class Function>
    __device__ void for_each_run(Function function) {
#pragma unroll
        for (int column = 0; column < T::kOutputs; column += 32) {
            const int channel = column + threadIdx.x % 4 * T::run_length(column);
            if (T::run_length(column) == 8) {
                function(reinterpret_cast<uint4&>(pairs[column / 8]), channel);
            } else {
                function(reinterpret_cast<uint2&>(pairs[column / 8]), channel);
            }
        }
    }
};

/// Applies the epilogue to a lane's pixels, which are two in each of its warp's rows. (x, y) is the first one's place
/// in the output.
template <class T, bool kWithResidual>
__device__ __forceinline__ void write_pixels(const ConvolutionTask& task, int n, int x, int y, int first_output,
                                             const typename T::Sums& sums) {
    constexpr int kPixels = 2 * T::kWarpRows;
    const int scale = task.epilogue.enlargement;
    const auto inside = [&](int i) { return task.output.contains(x + i % 2 * 8 * scale, y + i / 2 * scale); };
    const auto pixel = [&](const auto& tensor, int i) {
        return tensor.pixel(n, x, y) + first_output + (i / 2 * tensor.width + i % 2 * 8) * scale * tensor.stride;
    };
    // All loads come first, because the compiler cannot move them past stores that may alias them.
    LaneChannels<T> pixels[kPixels] = {};
#pragma unroll
    for (int i = 0; i < kPixels; ++i) {
        if (kWithResidual && inside(i)) pixels[i].load(pixel(task.epilogue.residual, i));
    }
    const float least = task.epilogue.relu ? 0 : -INFINITY;
    const __half2 largest = __float2half2_rn(kLargestHalf);
#pragma unroll
    for (int i = 0; i < kPixels; ++i) {
#pragma unroll
        for (int j = 0; j < T::kOutputs / 8; ++j) {
            __half2& pair = pixels[i].pairs[j];
            float low = fmaxf(sums[i / 2][4 * j + i % 2 * 2], least);
            float high = fmaxf(sums[i / 2][4 * j + i % 2 * 2 + 1], least);
            if constexpr (kWithResidual) {
                low += __low2float(pair);
                high += __high2float(pair);
            }
            pair = __hmin2(__hmax2(__floats2half2_rn(low, high), __hneg2(largest)), largest);
        }
        if (inside(i)) pixels[i].store(pixel(task.output, i));
    }
}

template <class T>
__device__ __forceinline__ void write_tile(const ConvolutionTask& task, Corner corner, int first_output,
                                           const typename T::Sums& sums) {
    const int scale = task.epilogue.enlargement;
    const int left = (corner.x + threadIdx.x % kWarpSize / 4) * scale;
    const int top = (corner.y + threadIdx.x / kWarpSize * T::kWarpRows) * scale;
#pragma unroll 1
    for (int y = top; y < top + scale; ++y) {
#pragma unroll 1
        for (int x = left; x < left + scale; ++x) {
            if (task.epilogue.residual.data) {
                write_pixels<T, true>(task, corner.n, x, y, first_output, sums);
            } else {
                write_pixels<T, false>(task, corner.n, x, y, first_output, sums);
            }
        }
    }
}

/// blockIdx.x is the slice of the outputs, and threadIdx.y the warpgroup. The tiles are dealt to the blocks in turn.
template <class T>
__global__ void __launch_bounds__(T::kMaxGroups* kGroupThreads)
    convolution_kernel(const __grid_constant__ ConvolutionTask task, const Schedule schedule) {
    extern __shared__ __align__(128) uint4 weights[];
    const int group = __shfl_sync(kAllLanes, threadIdx.y, 0);  // The shuffle tells the compiler that it is uniform.
    const int first_output = blockIdx.x * T::kOutputs, vectors = task.shape.inputs / kVectorChannels;
    uint4* const buffers = weights + vectors * T::kWeightVectors + group * schedule.buffers * T::kBufferVectors;
    const int tiles = schedule.columns * schedule.rows * task.input.batch;

    // These name the chunk that is being copied. The multiplication follows one chunk behind.
    int tile = group * gridDim.y + blockIdx.y, first_vector = 0, buffer = 0;
    Corner corner;
    const auto start_copy_of_chunk = [&] {
        if (tile >= tiles) return;
        if (first_vector == 0) {
            const int row = unsigned(tile) / schedule.columns, n = unsigned(row) / schedule.rows;
            corner = {n, (tile - row * schedule.columns) * kTileWidth, (row - n * schedule.rows) * T::kHeight};
        }
        start_chunk_copy<T>(task.input, corner, first_vector, buffers + buffer * T::kBufferVectors);
    };

    start_weights_copy<T>(task, first_output, weights);
    await_previous_kernel();
    start_copy_of_chunk();
    commit_copies();
    await_copies<1>();
    publish_b_operands();
    __syncthreads();

    while (tile < tiles) {
        const Corner current = corner;
        typename T::Sums sums;
        start_from_bias<T>(task.bias + first_output, sums);
#pragma unroll 1
        for (int first = 0; first < vectors; first += kChunkVectors) {
            const uint4* chunk = buffers + buffer * T::kBufferVectors;
            first_vector = first + kChunkVectors < vectors ? first + kChunkVectors : 0;
            if (first_vector == 0) tile += gridDim.y * blockDim.y;
            buffer = schedule.buffers - 1 - buffer;

            await_copies<0>();
            sync_group(group);  // The group has now also finished reading the other buffer.
            if (schedule.buffers == 2) start_copy_of_chunk();
            multiply_chunk<T>(chunk, weights + first * T::kWeightVectors, min(vectors - first, kChunkVectors), sums);
            if (schedule.buffers == 1) {
                sync_group(group);
                start_copy_of_chunk();
            }
            commit_copies();
        }
        write_tile<T>(task, current, first_output, sums);
    }
}

/// Launches a kernel so that it may copy its weights while the previous one ends, if it was compiled to await that.
template <class Kernel, class... Arguments>
void launch_early(const Device& device, Kernel kernel, dim3 grid, dim3 block, std::size_t shared_bytes,
                  const Arguments&... arguments) {
    cudaFuncAttributes compiled;
    MIDVIEW_CUDA_CHECK(cudaFuncGetAttributes(&compiled, kernel));
    MIDVIEW_CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            int(device.info().shared_memory_per_block)));
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{grid, block, shared_bytes, device.stream(), &early, compiled.ptxVersion >= 90};
    check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "a convolution");
}

/// Uses the first of the listed widths of a slice that divides the outputs, and whose weights leave room for two
/// buffers. The last width needs only one.
template <int kSide, int kStride, int kOutputs, int... kOtherWidths>
void launch(const Device& device, const ConvolutionTask& task, std::size_t shared_bytes) {
    using T = Tile<kSide, kStride, kOutputs>;
    const int weight_vectors = task.shape.inputs / kVectorChannels * T::kWeightVectors;
    const int room = (int(shared_bytes / sizeof(uint4)) - weight_vectors) / T::kBufferVectors;
    if constexpr (sizeof...(kOtherWidths) > 0) {
        if (task.shape.outputs % kOutputs != 0 || room < 2) {
            return launch<kSide, kStride, kOtherWidths...>(device, task, shared_bytes);
        }
    }
    // A third warpgroup hides more latency than second buffers do.
    const Schedule schedule{ceil_div(task.size.width, kTileWidth), ceil_div(task.size.height, T::kHeight),
                            room >= 2 * 3 ? 2 : 1};
    const int groups = std::min(room / schedule.buffers, T::kMaxGroups), slices = task.shape.outputs / kOutputs;
    const int tiles = schedule.columns * schedule.rows * task.input.batch;
    const dim3 grid(slices, std::clamp(device.info().multiprocessors / slices, 1, tiles));
    launch_early(device, convolution_kernel<T>, grid, dim3(kGroupThreads, groups),
                 (weight_vectors + groups * schedule.buffers * T::kBufferVectors) * sizeof(uint4), task, schedule);
}

/// Slices of 48 channels come after those of 32, because their stores are narrower.
template <int kSide, int kStride>
void launch_widest(const Device& device, const ConvolutionTask& task, std::size_t shared_bytes) {
    launch<kSide, kStride, 96, 64, 32, 48, 16>(device, task, shared_bytes);
}

}  // namespace

/// The order is: vector of inputs, row, column, output, input within the vector.
std::vector<Half> pack_for_cuda(ConvolutionShape shape, std::span<const Half> kernel) {
    const int taps = shape.side * shape.side;
    std::vector<Half> packed;
    for (int first = 0; first < shape.inputs; first += kVectorChannels) {
        for (int tap = 0; tap < taps; ++tap) {
            for (int output = 0; output < shape.outputs; ++output) {
                for (int input = first; input < first + kVectorChannels; ++input) {
                    packed.push_back(kernel[(output * shape.inputs + input) * taps + tap]);
                }
            }
        }
    }
    return packed;
}

void convolve_on_cuda(const Device& device, const ConvolutionTask& task, std::size_t shared_bytes) {
    if (task.shape.side == 1) return launch_widest<1, 1>(device, task, shared_bytes);
    if (task.shape.stride == 1) return launch_widest<3, 1>(device, task, shared_bytes);
    launch_widest<3, 2>(device, task, shared_bytes);
}

}  // namespace midview::nn
