// The rows of the networks' convolutions alone. `python -m training.cudnn` times the same layers with cuDNN.
#include <random>

#include "app/bench/bench.hpp"
#include "core/nn/layers.hpp"

namespace midview {
namespace {

using Activations = nn::TensorView<nn::Half>;

/// Queues shipped layers, each on the output of the one before it.
class LayerSequence {
public:
    LayerSequence(Bench& bench, int batch) : bench_(bench), batch_(batch) {}

    /// Gives the next layer an input whose sides are the picture's divided by `reduction`. The input is random, because
    /// tensor cores run faster on zeros.
    void add_input(int reduction, int channels) {
        const Size size{ceil_div(bench_.size().width, reduction), ceil_div(bench_.size().height, reduction)};
        std::vector<nn::Half> values(batch_ * size.area() * channels);
        std::minstd_rand random;
        for (nn::Half& value : values) value = nn::to_half(std::uniform_real_distribution<float>(-1, 1)(random));
        const Activations input = inputs_.emplace_back().resize(bench_.device(), batch_, size, channels);
        bench_.device().copy_bytes(input.data, values.data(), inputs_.back().bytes());
        bench_.device().synchronize();
        steps_.emplace_back([input](Activations, nn::Tensor<nn::Half>&) { return input; });
    }

    void add_convolution(const std::string& name, nn::ConvolutionShape shape) {
        const auto layer = std::make_shared<nn::Convolution>(bench_.device(), weights_, name, shape);
        steps_.emplace_back([layer](Activations x, auto& output) { return layer->run(x, output, {.relu = true}); });
    }

    void add_unet(const std::string& name, int inputs, const std::vector<int>& widths) {
        const auto unet = std::make_shared<nn::UNet>(bench_.device(), weights_, name, inputs, widths);
        steps_.emplace_back([unet](Activations x, auto& output) { return unet->run(x, output); });
    }

    void time(const std::string& row) {
        bench_.time_on_device(row, [&](int /*run*/) {
            Activations x;
            for (std::size_t n = 0; n < steps_.size(); ++n) x = steps_[n](x, outputs_[n % 2]);
        });
    }

private:
    Bench& bench_;
    int batch_;
    nn::Weights weights_ = nn::Weights::load("");
    std::vector<std::function<Activations(Activations input, nn::Tensor<nn::Half>& output)>> steps_;
    std::vector<nn::Tensor<nn::Half>> inputs_;
    nn::Tensor<nn::Half> outputs_[2];
};

const bool kDepthConvolutions = register_bench_row("depth-convolutions", [](Bench& bench) {
    LayerSequence layers(bench, 2);
    layers.add_input(2, 16);
    layers.add_convolution("depth.features.0", {16, 32});
    layers.add_convolution("depth.features.2", {32, 48, 3, 2});
    layers.add_convolution("depth.features.4", {48, 48});
    layers.add_convolution("depth.features.6", {48, 32});
    layers.add_input(4, 64);
    layers.add_convolution("depth.context.0", {64, 32});
    layers.add_convolution("depth.context.2", {32, 32});
    for (int round = 0; round < 3; ++round) {
        layers.add_input(4, 128);
        layers.add_unet("depth.body", 128, {64, 96, 128});
        layers.add_convolution("depth.head", {64, 64});
    }
    layers.add_convolution("depth.lift", {64, 64, 1});
    layers.add_input(2, 64);
    layers.add_convolution("depth.edges.0", {64, 32});
    layers.add_convolution("depth.edges.2", {32, 32});
    layers.add_convolution("depth.edges.4", {32, 32});
    layers.add_convolution("depth.edges_head", {32, 48, 1});
    layers.time("depth-convolutions");
});

const bool kViewConvolutions = register_bench_row("view-convolutions", [](Bench& bench) {
    LayerSequence layers(bench, 1);
    layers.add_input(2, 96);
    layers.add_unet("view.geometry", 96, {48, 64});
    layers.add_convolution("view.geometry_head", {48, 48});
    layers.add_input(2, 112);
    layers.add_unet("view.colour", 112, {48});
    layers.add_convolution("view.colour_head", {48, 16});
    layers.time("view-convolutions");
});

}  // namespace
}  // namespace midview
