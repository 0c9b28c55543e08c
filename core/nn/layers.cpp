#include "core/nn/layers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/nn/engines.hpp"

namespace midview::nn {
namespace {

template <class T>
Buffer upload(const Device& device, const std::vector<T>& values) {
    Buffer buffer;
    buffer.reserve(device.memory(), values.size() * sizeof(T));
    device.copy_bytes(buffer.data(), values.data(), values.size() * sizeof(T));
    device.synchronize();
    return buffer;
}

Buffer upload_kernel(const Device& device, ConvolutionShape shape, std::span<const Half> kernel) {
    if constexpr (kWithCuda) {
        if (device.is_cuda()) return upload(device, pack_for_cuda(shape, kernel));
    }
    return upload(device, pack_for_cpu(shape, kernel));
}

bool is_supported(ConvolutionShape shape) {
    const auto in_blocks = [](int channels) { return channels > 0 && channels % kChannelBlock == 0; };
    const bool has_kernel =
        shape.stride == 1 ? shape.side == 1 || shape.side == 3 : shape.stride == 2 && shape.side == 3;
    return has_kernel && in_blocks(shape.inputs) && in_blocks(shape.outputs) && shape.inputs <= kMaxInputs;
}

Weights::Shape kernel_shape(ConvolutionShape shape) {
    return {unsigned(shape.outputs), unsigned(shape.inputs), unsigned(shape.side), unsigned(shape.side)};
}

}  // namespace

Convolution::Convolution(const Device& device, const Weights& weights, const std::string& name, ConvolutionShape shape)
    : Convolution(device, shape, weights.get(name + ".weight", kernel_shape(shape)),
                  weights.get(name + ".bias", {unsigned(shape.outputs)})) {}

Convolution::Convolution(const Device& device, ConvolutionShape shape, std::span<const Half> kernel,
                         std::span<const Half> bias)
    : device_(device), shape_(shape) {
    if (!is_supported(shape) || std::ssize(kernel) != shape.outputs * shape.inputs * shape.side * shape.side ||
        std::ssize(bias) != shape.outputs) {
        throw std::logic_error("a convolution's shape is not supported");
    }
    kernel_ = upload_kernel(device, shape, kernel);
    std::vector<float> floats(bias.size());
    std::ranges::transform(bias, floats.begin(), to_float);
    bias_ = upload(device, floats);
}

Size Convolution::result_size(Size input) const {
    return {ceil_div(input.width, shape_.stride), ceil_div(input.height, shape_.stride)};
}

void Convolution::run(TensorView<const Half> input, TensorView<Half> output, const Epilogue& epilogue) const {
    const Size size = result_size(input.size());
    const Size reduced{ceil_div(output.width, epilogue.enlargement), ceil_div(output.height, epilogue.enlargement)};
    const TensorView<const Half>& residual = epilogue.residual;
    const bool residual_fits = !residual.data || (residual.batch == output.batch && residual.size() == output.size() &&
                                                  residual.channels == output.channels);
    if (input.channels != shape_.inputs || output.channels != shape_.outputs || input.batch != output.batch ||
        reduced != size || !residual_fits) {
        throw std::logic_error("a convolution's tensors do not fit its shape");
    }
    if (size.empty() || input.batch == 0) return;
    const auto* bias = reinterpret_cast<const float*>(bias_.data());
    const ConvolutionTask task{shape_, kernel_.data(), bias, input, output, size, epilogue};
    if constexpr (kWithCuda) {
        if (device_.is_cuda()) return convolve_on_cuda(device_, task, device_.info().shared_memory_per_block);
    }
    convolve_on_cpu(task);
}

TensorView<Half> Convolution::run(TensorView<const Half> input, Tensor<Half>& output, const Epilogue& epilogue) const {
    const Size size = result_size(input.size());
    const Size enlarged{size.width * epilogue.enlargement, size.height * epilogue.enlargement};
    run(input, output.resize(device_, input.batch, enlarged, shape_.outputs), epilogue);
    return output.view();
}

UNet::UNet(const Device& device, const Weights& weights, const std::string& name, int inputs,
           const std::vector<int>& widths, std::shared_ptr<Scratch> scratch)
    : scratch_(std::move(scratch)) {
    scratch_->resize(std::max(scratch_->size(), widths.size()));
    const auto layer = [&](const char* list, std::size_t index, ConvolutionShape shape) {
        return Convolution(device, weights, fmt::format("{}.{}.{}", name, list, index), shape);
    };
    for (std::size_t n = 0; n < widths.size(); ++n) {
        const int width = widths[n];
        levels_.push_back({n == 0 ? Convolution(device, weights, name + ".enter", {inputs, width, 1})
                                  : layer("down", n - 1, {widths[n - 1], width, 3, 2}),
                           layer("encode", n, {width, width}), layer("decode", n, {width, width})});
        if (n > 0) up_.push_back(layer("up", n - 1, {width, widths[n - 1]}));
    }
}

TensorView<const Half> UNet::run_to_last_layer(TensorView<const Half> input) {
    enum { kSkip, kOther };
    Scratch& scratch = *scratch_;
    TensorView<const Half> x = input;
    for (std::size_t n = 0; n < levels_.size(); ++n) {
        x = levels_[n].enter.run(x, scratch[n][kOther], {.relu = true});
        x = levels_[n].encode.run(x, scratch[n][kSkip], {.relu = true, .residual = x});
    }
    for (std::size_t n = up_.size(); n > 0; --n) {
        const TensorView<Half> skip = scratch[n - 1][kSkip].view();
        x = levels_[n].decode.run(x, scratch[n][kOther], {.relu = true, .residual = x});
        up_[n - 1].run(x, skip, {.enlargement = 2, .residual = skip});
        x = skip;
    }
    return x;
}

void UNet::run(TensorView<const Half> input, TensorView<Half> output) {
    levels_[0].decode.run(run_to_last_layer(input), output, {.relu = true});
}

TensorView<Half> UNet::run(TensorView<const Half> input, Tensor<Half>& output) {
    return levels_[0].decode.run(run_to_last_layer(input), output, {.relu = true});
}

}  // namespace midview::nn
