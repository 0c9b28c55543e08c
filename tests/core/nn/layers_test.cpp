#include "core/nn/layers.hpp"

#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/image.hpp"
#include "core/nn/engines.hpp"
#include "tests/support/devices.hpp"

namespace midview::nn {
namespace {

constexpr int kBatch = 2;

std::vector<Half> random_halves(std::size_t count, float limit) {
    std::mt19937 random(count);
    std::vector<Half> values(count);
    for (Half& value : values) value = to_half(std::uniform_real_distribution<float>(-limit, limit)(random));
    return values;
}

/// A tensor in host memory, for the plain loops.
struct Plain {
    Plain(Size its_size, int its_channels)
        : size(its_size), channels(its_channels), values(random_halves(kBatch * size.area() * channels, 2)) {}

    std::size_t index(int n, int x, int y) const { return ((n * size.height + y) * size.width + x) * channels; }
    TensorView<Half> view() { return {values.data(), kBatch, size.width, size.height, channels, channels}; }
    TensorView<const Half> view() const { return {values.data(), kBatch, size.width, size.height, channels, channels}; }

    Size size;
    int channels;
    std::vector<Half> values;
};

struct PlainConvolution {
    ConvolutionShape shape;
    std::vector<Half> kernel;
    std::vector<Half> bias;

    double sum(const Plain& input, int n, int x, int y, int output) const {
        const int side = shape.side;
        double total = to_float(bias[output]);
        for (int tap = 0; tap < side * side; ++tap) {
            const int u = x * shape.stride + tap % side - side / 2, v = y * shape.stride + tap / side - side / 2;
            if (u < 0 || v < 0 || u >= input.size.width || v >= input.size.height) continue;
            for (int c = 0; c < shape.inputs; ++c) {
                total += to_float(input.values[input.index(n, u, v) + c]) *
                         to_float(kernel[(output * shape.inputs + c) * side * side + tap]);
            }
        }
        return total;
    }

    Plain run(const Plain& input, bool relu, const Plain* residual = nullptr, int enlargement = 1) const {
        const Size reduced{ceil_div(input.size.width, shape.stride), ceil_div(input.size.height, shape.stride)};
        Plain output(residual ? residual->size : reduced, shape.outputs);
        for (int i = 0; i < int(output.values.size()); ++i) {
            const int pixel = i / shape.outputs, row = pixel / output.size.width;
            double value = sum(input, row / output.size.height, pixel % output.size.width / enlargement,
                               row % output.size.height / enlargement, i % shape.outputs);
            if (relu) value = std::max(value, 0.0);
            if (residual) value += to_float(residual->values[i]);
            output.values[i] = to_half(float(value));
        }
        return output;
    }
};

PlainConvolution random_convolution(ConvolutionShape shape) {
    const int terms = shape.inputs * shape.side * shape.side;
    return {shape, random_halves(shape.outputs * terms, 2 / std::sqrt(float(terms))), random_halves(shape.outputs, 1)};
}

class Layers : public OnEachDevice {
protected:
    TensorView<Half> upload(const Plain& plain, Tensor<Half>& tensor) const {
        tensor.resize(device, kBatch, plain.size, plain.channels);
        device.copy_bytes(tensor.view().data, plain.values.data(), tensor.bytes());
        device.synchronize();
        return tensor.view();
    }

    Plain download(TensorView<const Half> view) const {
        Plain plain(view.size(), view.channels);
        const std::size_t bytes = view.channels * sizeof(Half);
        device.copy_rows(plain.values.data(), bytes, view.data, view.stride * sizeof(Half), bytes,
                         kBatch * view.size().area());
        device.synchronize();
        return plain;
    }

    /// The default tolerance is one rounding to a half.
    void expect_near(TensorView<const Half> view, const Plain& expected, float tolerance = 1.0f / 1024) const {
        ASSERT_EQ(view.size(), expected.size);
        const Plain actual = download(view);
        for (std::size_t i = 0; i < expected.values.size(); ++i) {
            const float wanted = to_float(expected.values[i]);
            ASSERT_NEAR(to_float(actual.values[i]), wanted, tolerance * std::max(1.0f, std::abs(wanted)))
                << "at channel " << i % expected.channels << " of pixel " << i / expected.channels;
        }
    }

    Tensor<Half> input_tensor;
    Tensor<Half> output_tensor;
};
ON_EACH_DEVICE(Layers);

TEST(Halves, AllSurviveARoundTripAndTiesRoundToEven) {
    EXPECT_EQ(to_float(Half(0xc100)), -2.5f);
    EXPECT_EQ(to_float(Half(1)), 0x1p-24f);
    EXPECT_EQ(to_float(Half(0x7bff)), kLargestHalf);
    for (int bits = 0; bits < 0x7bff; ++bits) {
        const float low = to_float(Half(bits)), middle = (low + to_float(Half(bits + 1))) / 2;
        ASSERT_EQ(to_half(-low), Half(bits | 0x8000));
        ASSERT_EQ(to_half(middle), Half(bits + bits % 2));
        ASSERT_EQ(to_half(std::nextafter(middle, 0.0f)), Half(bits));
        ASSERT_EQ(to_half(std::nextafter(middle, kLargestHalf)), Half(bits + 1));
    }
}

TEST_P(Layers, ConvolutionsEqualAPlainLoop) {
    for (const auto& [side, stride] : {std::pair{1, 1}, {3, 1}, {3, 2}}) {
        for (const auto& [inputs, outputs] :
             {std::pair{48, 16}, {16, 32}, {32, 48}, {64, 64}, {16, 96}, {16, 128}, {112, 80}}) {
            const PlainConvolution plain = random_convolution({inputs, outputs, side, stride});
            const Convolution layer(device, plain.shape, plain.kernel, plain.bias);
            for (const Size size : {Size{1, 1}, {2, 35}, {101, 3}, {34, 18}}) {
                SCOPED_TRACE(fmt::format("{} to {} channels, side {}, stride {}, {}x{}", inputs, outputs, side, stride,
                                         size.width, size.height));
                const Plain input(size, inputs);
                const bool relu = size.width == 2;
                expect_near(layer.run(upload(input, input_tensor), output_tensor, {.relu = relu}),
                            plain.run(input, relu));
            }
        }
    }
}

TEST(CpuLayers, EachInstructionSetEqualsAPlainLoop) {
    const PlainConvolution plain = random_convolution({32, 48});
    const Convolution layer(Device::cpu(), plain.shape, plain.kernel, plain.bias);
    const Plain input({53, 4}, 32), expected = plain.run(input, false);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        Tensor<Half> output;
        const Half* actual = layer.run(input.view(), output).data;
        const auto near = [](Half a, Half b) { return std::abs(to_float(a) - to_float(b)) <= 1.0f / 128; };
        EXPECT_TRUE(std::equal(expected.values.begin(), expected.values.end(), actual, near))
            << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
}

class LayersOnCuda : public Layers {
protected:
    void SetUp() override {
        SKIP_WITHOUT_CUDA();
        device = Device::cuda();
    }
};

/// The tensors have enough tiles that every warpgroup of a large card takes several.
TEST_F(LayersOnCuda, EachCardsSharedMemoryGivesOneResultThatEqualsTheCpus) {
    if constexpr (kWithCuda) {
        const ConvolutionShape shapes[] = {{16, 32},    {48, 16},  {48, 48},       {64, 64},
                                           {96, 96},    {128, 96}, {64, 96, 3, 2}, {kMaxInputs, 128, 3, 2},
                                           {112, 48, 1}};
        for (const ConvolutionShape shape : shapes) {
            SCOPED_TRACE(fmt::format("{} to {} channels", shape.inputs, shape.outputs));
            const PlainConvolution plain = random_convolution(shape);
            const Plain input({403, 267}, shape.inputs);
            Plain expected({ceil_div(403, shape.stride), ceil_div(267, shape.stride)}, shape.outputs);
            const Plain residual = expected;
            Convolution(Device::cpu(), shape, plain.kernel, plain.bias)
                .run(input.view(), expected.view(), {.relu = true, .residual = residual.view()});

            const TensorView<Half> x = upload(input, input_tensor), y = upload(residual, output_tensor);
            const Epilogue in_place{.relu = true, .residual = y};
            Convolution(device, shape, plain.kernel, plain.bias).run(x, y, in_place);
            expect_near(y, expected);
            const Plain first = download(y);

            std::vector<float> bias(shape.outputs);
            std::ranges::transform(plain.bias, bias.begin(), to_float);
            const std::vector<Half> kernel = pack_for_cuda(shape, plain.kernel);
            const auto device_bias = to_device<const float>(device, {bias.data(), shape.outputs, 1, shape.outputs});
            const int count = int(kernel.size());
            const auto device_kernel = to_device<const Half>(device, {kernel.data(), count, 1, count});
            for (const std::size_t kib : {64, 99, 163}) {
                upload(residual, output_tensor);
                convolve_on_cuda(device, {shape, device_kernel.data(), device_bias.data(), x, y, y.size(), in_place},
                                 std::min(kib << 10, device.info().shared_memory_per_block));
                EXPECT_TRUE(download(y).values == first.values) << kib << " KiB";
            }
        }
    }
}

TEST(Convolutions, RefuseShapesThatTheyCannotRun) {
    const auto make = [](ConvolutionShape shape) {
        const PlainConvolution plain = random_convolution(shape);
        return Convolution(Device::cpu(), shape, plain.kernel, plain.bias);
    };
    for (const ConvolutionShape shape :
         {ConvolutionShape{24, 16}, {16, 0}, {16, 16, 2}, {16, 16, 1, 2}, {kMaxInputs + 16, 16}}) {
        EXPECT_THROW(make(shape), std::logic_error);
    }
    Plain input({4, 3}, 16), output({4, 3}, 16), smaller({4, 2}, 16);
    EXPECT_THROW(make({16, 16}).run(input.view(), smaller.view()), std::logic_error);
    EXPECT_THROW(make({16, 16}).run(input.view(), output.view(), {.residual = smaller.view()}), std::logic_error);
}

TEST_P(Layers, EnlargeAndAddInPlace) {
    const PlainConvolution plain = random_convolution({32, 48});
    const Convolution layer(device, plain.shape, plain.kernel, plain.bias);
    for (const Size size : {Size{1, 1}, {37, 34}, {102, 5}}) {
        const Plain input({ceil_div(size.width, 2), ceil_div(size.height, 2)}, 32), skip(size, 48);
        const TensorView<Half> output = upload(skip, output_tensor);
        layer.run(upload(input, input_tensor), output, {.relu = true, .enlargement = 2, .residual = output});
        expect_near(output, plain.run(input, true, &skip, 2));
    }
}

TEST_P(Layers, ReadAndWriteOnlyTheirSlices) {
    const PlainConvolution plain = random_convolution({16, 32});
    const TensorView<Half> input = upload(Plain({19, 7}, 48), input_tensor).slice(16, 16);
    const TensorView<Half> output = upload(Plain({19, 7}, 64), output_tensor);
    const Plain before = download(output.slice(0, 16)), after = download(output.slice(48, 16));
    Convolution(device, plain.shape, plain.kernel, plain.bias).run(input, output.slice(16, 32));
    expect_near(output.slice(16, 32), plain.run(download(input), false));
    expect_near(output.slice(0, 16), before, 0);
    expect_near(output.slice(48, 16), after, 0);
}

TEST_P(Layers, SaturateInsteadOfOverflowing) {
    Plain input({3, 2}, 16), expected({3, 2}, 16);
    for (std::size_t i = 0; i < input.values.size(); ++i) {
        input.values[i] = expected.values[i] = to_half(i / 16 % 2 == 0 ? kLargestHalf : -kLargestHalf);
    }
    const Convolution sum(device, {16, 16, 1}, std::vector(256, to_half(1)), std::vector(16, to_half(0)));
    expect_near(sum.run(upload(input, input_tensor), output_tensor), expected, 0);
}

TEST_P(Layers, TheUNetEqualsItsLayersAsPlainLoops) {
    const Weights weights = Weights::load("");
    const auto layer = [&](const std::string& name, unsigned inputs, unsigned outputs, unsigned side = 3,
                           int stride = 1) {
        return PlainConvolution{{int(inputs), int(outputs), int(side), stride},
                                weights.get("depth.body." + name + ".weight", {outputs, inputs, side, side}),
                                weights.get("depth.body." + name + ".bias", {outputs})};
    };
    const auto block = [&](const std::string& name, const Plain& x) {
        return layer(name, x.channels, x.channels).run(x, true, &x);
    };
    const Plain input({21, 10}, 128);
    const Plain fine = block("encode.0", layer("enter", 128, 64, 1).run(input, true));
    const Plain middle = block("encode.1", layer("down.0", 64, 96, 3, 2).run(fine, true));
    Plain x = block("encode.2", layer("down.1", 96, 128, 3, 2).run(middle, true));
    x = layer("up.1", 128, 96).run(block("decode.2", x), false, &middle, 2);
    x = layer("up.0", 96, 64).run(block("decode.1", x), false, &fine, 2);

    UNet unet(device, weights, "depth.body", 128, {64, 96, 128});
    expect_near(unet.run(upload(input, input_tensor), output_tensor), layer("decode.0", 64, 64).run(x, true), 0.03f);
}

}  // namespace
}  // namespace midview::nn
