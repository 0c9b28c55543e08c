// The PTX instructions that the convolution is built from, each in the best form that the architecture has.
//
// Matrices in shared memory are counted in vectors of 16 bytes, which hold eight halves along the summed dimension.
#pragma once

#include <cstdint>

#include "core/warp.cuh"

namespace midview::nn {

/// A warpgroup is four warps that multiply by the same B operand.
inline constexpr int kGroupWarps = 4;
inline constexpr int kGroupThreads = kGroupWarps * kWarpSize;

__device__ __forceinline__ unsigned shared_address(const uint4* vector) {
    return unsigned(__cvta_generic_to_shared(vector));
}

/// Waits for the other warps of a warpgroup. Barrier 0 belongs to __syncthreads().
__device__ __forceinline__ void sync_group(int group) {
    asm volatile("bar.sync %0, %1;" ::"r"(group + 1), "n"(kGroupThreads) : "memory");
}

/// Lets the stream's next kernel start early, if its launch allows that, and waits until the previous kernel has ended.
/// A kernel that may start early must call this before it touches anything that others write or read.
__device__ __forceinline__ void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;\ngriddepcontrol.wait;" ::: "memory");
#endif
}

/// Starts a copy of a vector to shared memory, or of zeros unless `inside`. Before sm_80 the copy is synchronous.
__device__ __forceinline__ void start_copy(uint4* to, const void* from, bool inside = true) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(__cvta_generic_to_global(from)), "r"(inside ? 16 : 0)
                 : "memory");
#else
    *to = inside ? __ldg(static_cast<const uint4*>(from)) : uint4{};
#endif
}

/// Ends a batch of this thread's copies.
__device__ __forceinline__ void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all but this thread's last kPending batches of copies.
template <int kPending>
__device__ __forceinline__ void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
#endif
}

/// Loads a 16x16 matrix as four quarters of 8x8. Lane i passes the address of row i % 8 of quarter i / 8.
__device__ __forceinline__ uint4 load_matrix(const uint4* from) {
    uint4 m;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
                 : "r"(shared_address(from))
                 : "memory");
    return m;
}

// add_products(sums, a, b, b_stride) adds a[i] times B to sums[i]. Each a[i] is a 16x16 matrix from load_matrix(). B is
// 16xN, and its column n is the vectors b[n] and b[b_stride + n]. Each of `sums` is a 16xN matrix, of which a lane
// holds N / 2 entries: entry 4j + 2h + e lies in row lane / 4 + 8h and column 8j + lane % 4 * 2 + e.
//
// On Hopper the products are asynchronous. A whole warpgroup must therefore make the same calls, between
// begin_products() and commit_products(), and the sums are ready after await_products(). Each thread that writes B must
// call publish_b_operands() before the barrier that follows.

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

__device__ __forceinline__ void publish_b_operands() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ __forceinline__ void begin_products() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

/// Ends a batch of products, and waits for the batch before it, whose A operands' registers can then be loaded again.
__device__ __forceinline__ void commit_products() {
    asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 1;" ::: "memory");
}

template <int kCount, int kSums>
__device__ __forceinline__ void await_products(float (&sums)[kCount][kSums]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    // These empty statements keep the compiler from reading a sum before the wait.
#pragma unroll
    for (int i = 0; i < kCount * kSums; ++i) asm volatile("" : "+f"(sums[i / kSums][i % kSums]));
}

// An asm statement cannot loop over its operands, so each N has a statement of its own.
// clang-format off
#define MIDVIEW_SUMS(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), \
                        "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
#define MIDVIEW_FIRST_8 "%0,%1,%2,%3,%4,%5,%6,%7"
#define MIDVIEW_FIRST_16 MIDVIEW_FIRST_8 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define MIDVIEW_FIRST_24 MIDVIEW_FIRST_16 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define MIDVIEW_FIRST_32 MIDVIEW_FIRST_24 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define MIDVIEW_FIRST_48 MIDVIEW_FIRST_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define MIDVIEW_WGMMA(n, sums, operands, ...)                                                                       \
    if constexpr (2 * kSums == n)                                                                                   \
        asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" sums "}, " operands ", 1, 1, 1, 0;" \
                     : __VA_ARGS__ : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b))

template <int kSums>
__device__ __forceinline__ void wgmma(float (&d)[kSums], uint4 a, std::uint64_t b) {
    static_assert(kSums % 8 == 0 && (kSums <= 32 || kSums == 48));
    MIDVIEW_WGMMA(16, MIDVIEW_FIRST_8, "{%8,%9,%10,%11}, %12", MIDVIEW_SUMS(0));
    MIDVIEW_WGMMA(32, MIDVIEW_FIRST_16, "{%16,%17,%18,%19}, %20", MIDVIEW_SUMS(0), MIDVIEW_SUMS(8));
    MIDVIEW_WGMMA(48, MIDVIEW_FIRST_24, "{%24,%25,%26,%27}, %28", MIDVIEW_SUMS(0), MIDVIEW_SUMS(8), MIDVIEW_SUMS(16));
    MIDVIEW_WGMMA(64, MIDVIEW_FIRST_32, "{%32,%33,%34,%35}, %36", MIDVIEW_SUMS(0), MIDVIEW_SUMS(8), MIDVIEW_SUMS(16),
                  MIDVIEW_SUMS(24));
    MIDVIEW_WGMMA(96, MIDVIEW_FIRST_48, "{%48,%49,%50,%51}, %52", MIDVIEW_SUMS(0), MIDVIEW_SUMS(8), MIDVIEW_SUMS(16),
                  MIDVIEW_SUMS(24), MIDVIEW_SUMS(32), MIDVIEW_SUMS(40));
}
// clang-format on

template <int kCount, int kSums>
__device__ __forceinline__ void add_products(float (&sums)[kCount][kSums], const uint4* a, const uint4* b,
                                             int b_stride) {
    // The descriptor holds, in vectors, B's address and the strides to its second half and to its next eight columns.
    const std::uint64_t descriptor = (shared_address(b) / 16 & 0x3fff) | b_stride << 16 | std::uint64_t(8) << 32;
#pragma unroll
    for (int i = 0; i < kCount; ++i) wgmma(sums[i], a[i], descriptor);
}

#else

__device__ __forceinline__ void publish_b_operands() {}
__device__ __forceinline__ void begin_products() {}
__device__ __forceinline__ void commit_products() {}
template <int kCount, int kSums>
__device__ __forceinline__ void await_products(float (&)[kCount][kSums]) {}

/// Adds the product of a 16x16 and a 16x8 operand to four sums.
__device__ __forceinline__ void mma(float* d, uint4 a, unsigned b_low, unsigned b_high) {
    asm volatile(
#if __CUDA_ARCH__ >= 800
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
#else
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};\n"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
#endif
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
}

template <int kCount, int kSums>
__device__ __forceinline__ void add_products(float (&sums)[kCount][kSums], const uint4* a, const uint4* b,
                                             int b_stride) {
    const int lane = threadIdx.x % kWarpSize;
#pragma unroll
    for (int first = 0; first < kSums; first += 8) {
        const uint4 columns = load_matrix(b + lane / 16 * b_stride + 2 * first + lane % 16);
#pragma unroll
        for (int i = 0; i < kCount; ++i) {
            mma(sums[i] + first, a[i], columns.x, columns.z);
            mma(sums[i] + first + 4, a[i], columns.y, columns.w);
        }
    }
}

#endif

}  // namespace midview::nn
