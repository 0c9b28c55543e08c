#include "stereo/learned/depth_net.hpp"

#include <utility>

#include "core/for_each_pixel.hpp"
#include "core/nn/layers.hpp"
#include "core/progress.hpp"
#include "stereo/learned/selection.hpp"

namespace midview {

class DepthNet::Network {
public:
    Network(const Device& device, const nn::Weights& weights)
        : device_(device),
          features_{{device, weights, "depth.features.0", {16, 32}},
                    {device, weights, "depth.features.2", {32, 48, 3, 2}},
                    {device, weights, "depth.features.4", {48, 48}},
                    {device, weights, "depth.features.6", {48, learned::kFeatureChannels}}},
          context_{{device, weights, "depth.context.0", {64, 32}},
                   {device, weights, "depth.context.2", {32, learned::kFeatureChannels}}},
          body_(device, weights, "depth.body", learned::kBodyInputs, {64, 96, 128}),
          head_(device, weights, "depth.head", {64, 64}),
          lift_(device, weights, "depth.lift", {64, 64, 1}),
          edges_{{device, weights, "depth.edges.0", {learned::kEdgeInputs, 32}},
                 {device, weights, "depth.edges.2", {32, 32}},
                 {device, weights, "depth.edges.4", {32, 32}}},
          edges_head_(device, weights, "depth.edges_head", {32, 48, 1}) {}

    void refine(Frame& frame, EyePair<Disparity> raw, DisparityRange range) {
        constexpr int kRounds = 3;
        const auto report = [](int steps) { report_progress("refining the depth", steps, kRounds + 2); };
        report(0);
        cell_size_ = {ceil_div(raw.size().width, learned::kCell), ceil_div(raw.size().height, learned::kCell)};
        const learned::MirroredPair<Rgba> colour{frame.pair(), size_at(learned::kCell).width};
        resize(body_input_, cell_size_, learned::kBodyInputs);
        gather_from_maps(raw);
        gather_from_pictures(colour);
        for (int round = 0; round < kRounds; ++round) {
            report(1 + round);
            propagate();
        }
        report(1 + kRounds);
        upsample(colour, range, results_.allocate(device_, frame.eye(Side::left)),
                 results_.allocate(device_, frame.eye(Side::right)));
    }

private:
    using Activations = nn::TensorView<nn::Half>;
    static constexpr nn::Epilogue kRelu{.relu = true};

    /// Returns the size of a tensor that has `scale` pixels along each side of a cell.
    Size size_at(int scale) const { return {cell_size_.width * scale, cell_size_.height * scale}; }
    Activations hidden() { return body_input_.view().slice(learned::kFeatureChannels, learned::kFeatureChannels); }

    template <class T>
    nn::TensorView<T> resize(nn::Tensor<T>& tensor, Size size, int channels = 1) const {
        return tensor.resize(device_, learned::kEyes, size, channels);
    }

    template <class Stage>
    void run(Size size, const Stage& stage) const {
        for_each_pixel(device_, {size.width, learned::kEyes * size.height},
                       learned::BothEyes<Stage>{stage, size.height});
    }

    void gather_from_maps(EyePair<Disparity> raw) {
        using namespace learned;
        const Size size = size_at(kCell), mask_size{ceil_div(size.width, kMaskBits), size.height};
        run({size.width, cell_size_.height}, SeparableMedian{{raw, size.width}, resize(median_, size)});
        run({mask_size.width * kMaskBits / MarkConsistent::kPixels, size.height},
            MarkConsistent{median_.view(), resize(masks_, mask_size)});
        run(cell_size_, FillCells{median_.view(), masks_.view(), resize(pixels_, size), resize(cells_, cell_size_),
                                  resize(disparity_, cell_size_), hidden()});
    }

    void gather_from_pictures(const learned::MirroredPair<Rgba>& colour) {
        using namespace learned;
        const Activations for_features = resize(wide_, size_at(2), WritePicturePlanes::kPlanes * 4);
        const Activations for_context = resize(state_, cell_size_, WritePicturePlanes::kPlanes * kCell * kCell);
        run(cell_size_, WritePicturePlanes{colour, for_features, for_context});

        Activations x = features_[0].run(for_features, narrow_[0], kRelu);
        x = features_[1].run(x, narrow_[1], kRelu);
        x = features_[2].run(x, narrow_[0], kRelu);
        x = features_[3].run(x, narrow_[1]);
        run(cell_size_, NormaliseFeatures{x, unit_features_.resize(device_, kEyes * kFeatureParts, cell_size_)});

        x = context_[0].run(for_context, narrow_[0], kRelu);
        context_[1].run(x, body_input_.view().slice(0, kFeatureChannels));
    }

    /// Runs one round of PatchMatch, which replaces the cells' disparities and hidden state.
    void propagate() {
        using namespace learned;
        const CellCandidates candidates{disparity_.view(), cells_.view(), resize(z_buffer_, cell_size_)};
        device_.fill_bytes(z_buffer_.view().data, 0, z_buffer_.bytes());
        run(cell_size_, SplatOtherEye{disparity_.view(), z_buffer_.view()});
        run(cell_size_, DescribeCandidates{candidates, unit_features_.view(), body_input_.view()});
        const Activations head = head_.run(body_.run(body_input_.view(), state_), narrow_[0]);
        run(cell_size_, SelectForCells{candidates, head, resize(next_disparity_, cell_size_), hidden()});
        std::swap(disparity_, next_disparity_);
    }

    void upsample(const learned::MirroredPair<Rgba>& colour, DisparityRange range, DepthPool::Maps left,
                  DepthPool::Maps right) {
        using namespace learned;
        const Activations lifted = lift_.run(state_.view(), narrow_[1]);
        Activations x = resize(wide_, size_at(2), kEdgeInputs);
        run(size_at(2), DescribePixels{colour, pixels_.view(), masks_.view(), disparity_.view(), lifted, x});
        for (int n = 0; n < int(std::size(edges_)); ++n) x = edges_[n].run(x, narrow_[n % 2], kRelu);
        run(size_at(2), SelectForPixels{pixels_.view(),
                                        disparity_.view(),
                                        edges_head_.run(x, wide_),
                                        range,
                                        {left.disparity, right.disparity},
                                        {left.confidence, right.confidence}});
    }

    Device device_;
    nn::Convolution features_[4];
    nn::Convolution context_[2];
    nn::UNet body_;
    nn::Convolution head_;
    nn::Convolution lift_;
    nn::Convolution edges_[3];
    nn::Convolution edges_head_;

    Size cell_size_;  ///< The picture's size in cells.
    nn::Tensor<Disparity> median_;
    nn::Tensor<std::uint32_t> masks_;
    nn::Tensor<learned::PixelEvidence> pixels_;
    nn::Tensor<learned::CellEvidence> cells_;
    nn::Tensor<learned::FeaturePart> unit_features_;
    nn::Tensor<float> disparity_;
    nn::Tensor<float> next_disparity_;
    nn::Tensor<int> z_buffer_;
    nn::Tensor<nn::Half> body_input_;
    nn::Tensor<nn::Half> state_;  ///< The output of `body`. Before the first round it holds the input of `context`.
    /// Scratch for the other layers: up to 64 channels at half size, and twice up to 32.
    nn::Tensor<nn::Half> wide_;
    nn::Tensor<nn::Half> narrow_[2];
    DepthPool results_;
};

DepthNet::DepthNet(const Device& device, const nn::Weights& weights)
    : network_(std::make_unique<Network>(device, weights)) {}

DepthNet::~DepthNet() = default;

void DepthNet::refine(Frame& frame, EyePair<Disparity> raw, DisparityRange range) {
    network_->refine(frame, raw, range);
}

}  // namespace midview
