// A convolution as an implicit matrix product on the tensor cores.
//
// A block computes a tile of 16 columns for up to 64 output channels, and each of its four warps takes a few rows. The
// 16 pixels of a row are the rows of an mma's A operand, and 16 input channels are its columns. The block walks through
// the input channels 16 at a time. It copies them, with the tile's halo, to shared memory while it multiplies the
// previous 16, and every tap of the kernel reads that one copy. The weights are stored in the order of the B operand's
// registers, so that a warp reads them straight from the L1 cache.
#include "core/cuda.hpp"
#include "core/nn/engines.hpp"
#include "core/warp.cuh"

namespace midview::nn {
namespace {

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarpSize;
constexpr int kTileWidth = 16;

/// The geometry of a block's tile. A pixel of its input takes two 16-byte vectors of shared memory.
template <int kSide, int kStride>
struct Tile {
    static constexpr int kWarpRows = 4 / kStride;
    static constexpr int kHeight = kWarps * kWarpRows;
    static constexpr int kWarpInputRows = (kWarpRows - 1) * kStride + kSide;
    static constexpr int kInputWidth = (kTileWidth - 1) * kStride + kSide;
    static constexpr int kInputHeight = (kHeight - 1) * kStride + kSide;
    static constexpr int kVectors = 2 * kInputWidth * kInputHeight;

    /// Returns the place of a pixel's vector 0 or 1. The two change places every four columns, so that the same vector
    /// of eight neighbouring pixels lies in different banks.
    __device__ static int index(int column, int row, int vector) {
        return 2 * (row * kInputWidth + column) + (vector ^ (column >> 2 & 1));
    }
};

/// Starts a copy of 16 bytes to shared memory, or of zeros unless `inside`. Before sm_80 the copy is synchronous.
__device__ __forceinline__ void start_copy(uint4* to, const Half* from, bool inside) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))),
                 "l"(__cvta_generic_to_global(from)), "r"(inside ? 16 : 0)
                 : "memory");
#else
    *to = inside ? *reinterpret_cast<const uint4*>(from) : uint4{};
#endif
}

/// Waits until the copies of all the block's threads are visible.
__device__ __forceinline__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

/// Loads a 16x16 A operand. Lane i passes the address of vector i / 16 of row i % 16.
__device__ __forceinline__ uint4 load_operand(const uint4* from) {
    uint4 a;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a.x), "=r"(a.y), "=r"(a.z), "=r"(a.w)
                 : "r"(unsigned(__cvta_generic_to_shared(from)))
                 : "memory");
    return a;
}

/// Adds the product of a 16x16 and a 16x8 operand to `sums`.
__device__ __forceinline__ void multiply_add(float (&sums)[4], uint4 a, unsigned b_low, unsigned b_high) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
#else
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
#endif
}

/// Starts copying 16 channels of the input whose top left pixel is (left, top).
template <class Tile>
__device__ __forceinline__ void start_tile_copy(const TensorView<const Half>& input, int n, int left, int top,
                                                int channel, uint4* tile) {
#pragma unroll
    for (int first = 0; first < Tile::kVectors; first += kThreads) {
        const int i = first + threadIdx.x;
        if (i >= Tile::kVectors) break;
        const int vector = i % 2, column = i / 2 % Tile::kInputWidth, row = i / 2 / Tile::kInputWidth;
        const bool inside = input.contains(left + column, top + row);
        const Half* pixel = inside ? input.pixel(n, left + column, top + row) : input.data;
        start_copy(tile + Tile::index(column, row, vector), pixel + channel + vector * HalfVector::kSize, inside);
    }
}

/// The four neighbouring channels of one pixel whose sums a lane holds.
struct alignas(8) LaneChannels {
    Half values[4];
};

/// Applies the epilogue to a lane's sums for the pixel (x, y) of the result. `entry` is 0 for the upper eight rows of
/// the mma's result, and 2 for the lower eight.
template <int kBlocks>
__device__ __forceinline__ void write_pixel(const ConvolutionTask& task, const float (&sums)[kBlocks][2][4], int entry,
                                            int n, int x, int y, int channel) {
    const Epilogue& epilogue = task.epilogue;
    const int scale = epilogue.enlargement;
#pragma unroll 1
    for (int to_y = y * scale; to_y < min((y + 1) * scale, task.output.height); ++to_y) {
#pragma unroll 1
        for (int to_x = x * scale; to_x < min((x + 1) * scale, task.output.width); ++to_x) {
            // All loads come first, because the compiler cannot move them past stores that may alias them.
            LaneChannels channels[kBlocks] = {};
            if (epilogue.residual.data) {
                const Half* residual = epilogue.residual.pixel(n, to_x, to_y) + channel;
#pragma unroll
                for (int block = 0; block < kBlocks; ++block) {
                    channels[block] = *reinterpret_cast<const LaneChannels*>(residual + block * kChannelBlock);
                }
            }
            Half* output = task.output.pixel(n, to_x, to_y) + channel;
#pragma unroll
            for (int block = 0; block < kBlocks; ++block) {
#pragma unroll
                for (int i = 0; i < 4; ++i) {
                    const float sum = sums[block][i / 2][entry + i % 2];
                    const float value = (epilogue.relu ? fmaxf(sum, 0) : sum) + to_float(channels[block].values[i]);
                    channels[block].values[i] = to_half(fminf(fmaxf(value, -kLargestHalf), kLargestHalf));
                }
                *reinterpret_cast<LaneChannels*>(output + block * kChannelBlock) = channels[block];
            }
        }
    }
}

/// A thread block computes kBlocks blocks of 16 output channels, each with two mmas of 8. blockIdx.x counts through the
/// groups of channels first, so that thread blocks which read the same input run at the same time.
template <int kSide, int kStride, int kBlocks>
__global__ void __launch_bounds__(kThreads) convolution_kernel(const __grid_constant__ ConvolutionTask task) {
    using T = Tile<kSide, kStride>;
    __shared__ uint4 tiles[2][T::kVectors];

    const int lane = threadIdx.x % kWarpSize, first_row = threadIdx.x / kWarpSize * T::kWarpRows;
    const int all_blocks = task.shape.outputs / kChannelBlock, groups = all_blocks / kBlocks;
    const int first_block = blockIdx.x % groups * kBlocks;
    const int lane_channel = first_block * kChannelBlock + lane % 4 * 4;
    const int n = blockIdx.z, tile_x = blockIdx.x / groups * kTileWidth, tile_y = blockIdx.y * T::kHeight;
    const int left = tile_x * kStride - kSide / 2, top = tile_y * kStride - kSide / 2;
    start_tile_copy<T>(task.input, n, left, top, 0, tiles[0]);

    float sums[T::kWarpRows][kBlocks][2][4];
#pragma unroll
    for (int i = 0; i < T::kWarpRows * kBlocks * 8; ++i) {
        const int row = i / 8 / kBlocks, block = i / 8 % kBlocks, mma = i / 4 % 2, entry = i % 4;
        sums[row][block][mma][entry] = __ldg(task.bias + lane_channel + block * kChannelBlock + 2 * mma + entry % 2);
    }

    const uint4* weights = static_cast<const uint4*>(task.kernel) + first_block * kWarpSize + lane;
    const int steps = task.shape.inputs / kChannelBlock;
    for (int step = 0; step < steps; ++step) {
        finish_copies();  // Every warp has now also finished reading the tile that the next copy overwrites.
        if (step + 1 < steps) {
            start_tile_copy<T>(task.input, n, left, top, (step + 1) * kChannelBlock, tiles[(step + 1) % 2]);
        }
#pragma unroll
        for (int dx = 0; dx < kSide; ++dx) {
            uint4 a[T::kWarpInputRows];
#pragma unroll
            for (int row = 0; row < T::kWarpInputRows; ++row) {
                a[row] = load_operand(tiles[step % 2] + T::index(lane % kTileWidth * kStride + dx,
                                                                 first_row * kStride + row, lane / kTileWidth));
            }
#pragma unroll
            for (int dy = 0; dy < kSide; ++dy, weights += all_blocks * kWarpSize) {
#pragma unroll
                for (int block = 0; block < kBlocks; ++block) {
                    const uint4 b = __ldg(weights + block * kWarpSize);
#pragma unroll
                    for (int row = 0; row < T::kWarpRows; ++row) {
                        multiply_add(sums[row][block][0], a[row * kStride + dy], b.x, b.y);
                        multiply_add(sums[row][block][1], a[row * kStride + dy], b.z, b.w);
                    }
                }
            }
        }
    }

#pragma unroll
    for (int row = 0; row < T::kWarpRows; ++row) {
        const int x = tile_x + lane / 4, y = tile_y + first_row + row;
        write_pixel(task, sums[row], 0, n, x, y, lane_channel);
        write_pixel(task, sums[row], 2, n, x + kTileWidth / 2, y, lane_channel);
    }
}

/// Launches the kernel with the most blocks of channels, up to kBlocks, that divide the layer's outputs evenly.
template <int kSide, int kStride, int kBlocks = 4>
void launch(const Device& device, const ConvolutionTask& task) {
    const int all_blocks = task.shape.outputs / kChannelBlock;
    if constexpr (kBlocks > 1) {
        if (all_blocks % kBlocks != 0) return launch<kSide, kStride, kBlocks - 1>(device, task);
    }
    const dim3 grid(ceil_div(task.size.width, kTileWidth) * (all_blocks / kBlocks),
                    ceil_div(task.size.height, Tile<kSide, kStride>::kHeight), task.input.batch);
    convolution_kernel<kSide, kStride, kBlocks><<<grid, kThreads, 0, device.stream()>>>(task);
    check_launch("a convolution");
}

}  // namespace

/// The order is: block of inputs, column, row, block of outputs, lane, and the lane's eight halves of two B operands.
/// A lane gets columns 2 * (lane % 4) and the next of each mma's result. The outputs are assigned to columns so that
/// these are four neighbouring channels, which the lane writes with one store.
std::vector<Half> pack_for_cuda(ConvolutionShape shape, std::span<const Half> kernel) {
    const int side = shape.side;
    std::vector<Half> packed;
    for (int first_input = 0; first_input < shape.inputs; first_input += kChannelBlock) {
        for (int tap = 0; tap < side * side; ++tap) {
            const int dx = tap / side, dy = tap % side;
            for (int first_output = 0; first_output < shape.outputs; first_output += kChannelBlock) {
                for (int i = 0; i < kWarpSize * 8; ++i) {
                    const int lane = i / 8, mma = i / 4 % 2, b_register = i / 2 % 2, column = lane / 4;
                    const int input = first_input + 8 * b_register + lane % 4 * 2 + i % 2;
                    const int output = first_output + column / 2 * 4 + 2 * mma + column % 2;
                    packed.push_back(kernel[((output * shape.inputs + input) * side + dy) * side + dx]);
                }
            }
        }
    }
    return packed;
}

void convolve_on_cuda(const Device& device, const ConvolutionTask& task) {
    if (task.shape.side == 1) return launch<1, 1>(device, task);
    if (task.shape.stride == 1) return launch<3, 1>(device, task);
    launch<3, 2>(device, task);
}

}  // namespace midview::nn
