// The layers that the networks are made of, as training/layers.py defines them.
//
// Layers multiply halves, add in single precision, and round each result to a half, saturating at kLargestHalf. Results
// repeat exactly on one back end. The back ends add in different orders, so their results can differ by one rounding.
// A layer queues its work on the device that it was made for, and serves one thread at a time.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/nn/tensor.hpp"
#include "core/nn/weights.hpp"

namespace midview::nn {

/// Every layer's count of input and output channels is a multiple of this, and so is the start of a slice.
inline constexpr int kChannelBlock = 16;
/// A layer has at most this many inputs, so that the weights of 16 outputs fit the shared memory of sm_75.
inline constexpr int kMaxInputs = 160;

struct ConvolutionShape {
    int inputs = 0;
    int outputs = 0;
    int side = 3;    ///< 1 or 3. The input is padded with zeros.
    int stride = 1;  ///< 1, or 2 with a side of 3. The output's sides are the input's divided by it and rounded up.
};

/// The steps that are fused into a convolution after its bias, in their order.
struct Epilogue {
    bool relu = false;
    /// Each result is repeated this many times along both axes, and cropped to the output's size.
    int enlargement = 1;
    /// Unless it is empty, this tensor of the output's shape is added. It may be the output itself.
    TensorView<const Half> residual{};
};

class Convolution {
public:
    /// Takes the arrays NAME.weight and NAME.bias, and waits until the device has them.
    Convolution(const Device& device, const Weights& weights, const std::string& name, ConvolutionShape shape);
    /// `kernel` is in PyTorch's order: output, input, row, column.
    Convolution(const Device& device, ConvolutionShape shape, std::span<const Half> kernel, std::span<const Half> bias);

    /// Writes `output`, which must not overlap `input`.
    void run(TensorView<const Half> input, TensorView<Half> output, const Epilogue& epilogue = {}) const;
    /// Gives `output` the result's shape, writes it, and returns its view.
    TensorView<Half> run(TensorView<const Half> input, Tensor<Half>& output, const Epilogue& epilogue = {}) const;

private:
    Size result_size(Size input) const;

    Device device_;
    ConvolutionShape shape_;
    Buffer kernel_;  ///< In the order and the type that the device's engine reads (core/nn/engines.hpp).
    Buffer bias_;    ///< Floats.
};

/// A U-Net with residual blocks. Each level after the first has half the size of the one before it.
class UNet {
public:
    /// Two tensors for each level. U-Nets that run one after the other can share them.
    using Scratch = std::vector<std::array<Tensor<Half>, 2>>;

    /// `widths` holds each level's count of channels.
    UNet(const Device& device, const Weights& weights, const std::string& name, int inputs,
         const std::vector<int>& widths, std::shared_ptr<Scratch> scratch = std::make_shared<Scratch>());

    /// Writes widths[0] channels at the input's size to `output`, which may overlap the input.
    void run(TensorView<const Half> input, TensorView<Half> output);
    /// Gives `output` the result's shape, writes it, and returns its view.
    TensorView<Half> run(TensorView<const Half> input, Tensor<Half>& output);

private:
    struct Level {
        Convolution enter;  ///< It reads the U-Net's input at the first level, and the level before at the others.
        Convolution encode;
        Convolution decode;
    };

    /// Runs all layers but the last, and returns that layer's input.
    TensorView<const Half> run_to_last_layer(TensorView<const Half> input);

    std::vector<Level> levels_;
    std::vector<Convolution> up_;  ///< Entry n leads from level n + 1 to level n.
    std::shared_ptr<Scratch> scratch_;
};

}  // namespace midview::nn
