// The two implementations of a convolution, between which core/nn/layers.cpp chooses.
#pragma once

#include "core/nn/layers.hpp"

namespace midview::nn {

/// One call of a convolution. Everything lies in the memory of the device that runs it.
struct ConvolutionTask {
    ConvolutionShape shape;
    const void* kernel;  ///< The result of the same engine's packing function.
    const float* bias;
    TensorView<const Half> input;
    TensorView<Half> output;
    Size size;  ///< The size of the result before it is enlarged.
    Epilogue epilogue;
};

/// These reorder a kernel from PyTorch's order into the one in which their engine reads it.
std::vector<float> pack_for_cpu(ConvolutionShape shape, std::span<const Half> kernel);
std::vector<Half> pack_for_cuda(ConvolutionShape shape, std::span<const Half> kernel);

void convolve_on_cpu(const ConvolutionTask& task);
/// A block uses up to `shared_bytes` of shared memory, which must be 64 KiB or more. That changes no result.
void convolve_on_cuda(const Device& device, const ConvolutionTask& task, std::size_t shared_bytes);

}  // namespace midview::nn
