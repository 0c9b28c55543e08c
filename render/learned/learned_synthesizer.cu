#include "render/learned/learned_synthesizer.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"
#include "core/nn/layers.hpp"
#include "core/progress.hpp"
#include "core/trace/trace.hpp"
#include "render/learned/planes.hpp"
#include "render/paint/warp_and_fill.hpp"

namespace midview {
namespace view_net {
namespace {

struct LearnedShaders {
    using Entry = glsl::PlanTexel;

    MIDVIEW_HD static vec4 warp(const auto&... arguments) { return glsl::learned_warp(arguments...); }
    MIDVIEW_HD static vec4 fill(const auto&... arguments) { return glsl::learned_fill(arguments...); }
};

constexpr Passes kLearnedPasses{"learned/warp.frag", "learned/fill.frag", gl::Format::rgba16i,
                                warp_and_fill<LearnedShaders>};

/// A card plans a whole quilt of 3360x3360 as one batch. A tile takes about 180 bytes of scratch for each pixel.
constexpr int kCudaTilePixels = 12'000'000;
constexpr int kCpuTilePixels = 2'200'000;
/// The pictures of a larger view leave a card room only for tiles as small as the CPU's.
constexpr std::size_t kHugeViewPixels = 36'000'000;

/// Returns how many rows away a pixel's plan can depend on. The coarse blur reaches 40 rows, and the layers after it 6.
/// Off the baseline, inpainting also reaches across a disocclusion's height, and into its background.
int halo_rows(const glsl::Views& views) {
    constexpr int kFilterRows = 3 * kCoarseCell;
    if (views.on_baseline) return kFilterRows;
    const float parallax =
        std::max(std::abs(views.parallax.y), std::abs(views.parallax.y - views.forward * float(views.window.y)));
    const float tallest = std::min(2 * views.reach * parallax, float(views.window.y));
    return kFilterRows + round_up(int(tallest) + kMirrorReach + 2 * kEdgeMargin, kCoarseCell);
}

constexpr int kWidth = 48;  ///< The channels of each U-Net's first level, and of its output.

/// Runs a stage with `operator()(n, x, y)` as a pixel stage whose rows are those of one view after another.
template <class Stage>
struct OnEachView {
    Stage stage;
    int height;

    MIDVIEW_HD void operator()(int x, int row) const { stage(row / height, x, row % height); }
};

/// One of ViewNet's two stacks of layers: a U-Net and its head.
struct LayerStack {
    struct Shape {
        const char* name;
        int input_planes;
        int state_inputs;  ///< The channels that follow the planes in the input.
        std::vector<int> widths;
        int output_planes;

        int inputs() const { return 4 * input_planes + state_inputs; }
        int outputs() const { return 4 * output_planes; }
    };

    static LayerStack load(const Device& device, nn::Weights weights, const Shape& shape,
                           const std::shared_ptr<nn::UNet::Scratch>& scratch) {
        const std::string name = shape.name, head = name + "_head";
        const unsigned inputs = shape.inputs(), outputs = shape.outputs();
        weights.group_by_pixel(name + ".enter.weight", {kWidth, inputs, 1, 1}, 1, shape.input_planes);
        weights.group_by_pixel(head + ".weight", {outputs, kWidth, 3, 3}, 0, shape.output_planes);
        weights.group_by_pixel(head + ".bias", {outputs}, 0, shape.output_planes);
        return {{device, weights, name, shape.inputs(), shape.widths, scratch},
                {device, weights, head, {kWidth, shape.outputs()}}};
    }

    TensorView<Half> run(TensorView<const Half> input, TensorView<Half> state, nn::Tensor<Half>& output) {
        body.run(input, state);
        return head.run(state, output);
    }

    nn::UNet body;
    nn::Convolution head;
};

const LayerStack::Shape kGeometryShape{"view.geometry", kGeometryInputs, 0, {kWidth, 64}, kGeometryOutputs};
const LayerStack::Shape kColourShape{"view.colour", kColourInputs, kWidth, {kWidth}, kColourOutputs};

}  // namespace
}  // namespace view_net

class LearnedSynthesizer::Network {
public:
    using Tile = view_net::Tile;

    Network(const Device& device, const nn::Weights& weights, int tile_pixels)
        : device_(device),
          tile_pixels_(tile_pixels > 0    ? tile_pixels
                       : device.is_cuda() ? view_net::kCudaTilePixels
                                          : view_net::kCpuTilePixels),
          geometry_(view_net::LayerStack::load(device, weights, view_net::kGeometryShape, scratch_)),
          colour_(view_net::LayerStack::load(device, weights, view_net::kColourShape, scratch_)) {}

    /// Small views are planned several at once, and large ones in bands of rows that overlap by their halos.
    Plan plan(const Drawing& drawing) {
        using namespace view_net;
        const SynthesisInputs inputs(drawing.sources);
        const glsl::Views& views = drawing.layout.views;
        const auto [width, height] = glsl::to_size(views.window);
        SharedImage<glsl::PlanTexel> entries;
        const auto plan = entries.allocate(plans_, device_, glsl::to_size(views.grid * views.window));

        const bool is_huge = Size{width, height}.area() > kHugeViewPixels;
        const int most_rows = (is_huge ? std::min(tile_pixels_, kCpuTilePixels) : tile_pixels_) / width;
        const int batch = std::max(most_rows / height, 1);
        const int halo = halo_rows(views);
        const int band =
            height <= most_rows ? height : round_up(std::max(most_rows - 2 * halo, most_rows / 2 + 1), kCoarseCell);
        for (int first = 0; first < views.count; first += batch) {
            for (int row = 0; row < height; row += band) {
                const int top = std::max(row - halo, 0), bottom = std::min(row + band + halo, height);
                const Tile tile{inputs, views, first, std::min(batch, views.count - first), top, {width, bottom - top}};
                report_progress("drawing the views", first * height + row, views.count * height);
                warp_maps(tile);
                plan_rows(tile, row - top, std::min(band, height - row), plan);
            }
        }
        return {kLearnedPasses, entries, drawing.frame.eye(Side::left)};
    }

private:
    template <class T>
    nn::TensorView<T> resize(nn::Tensor<T>& tensor, const Tile& tile, int reduction = 1, int channels = 1) const {
        const Size size{ceil_div(tile.size.width, reduction), ceil_div(tile.size.height, reduction)};
        return tensor.resize(device_, tile.count, size, channels);
    }

    template <class Stage>
    void run(const Tile& tile, Size size, const Stage& stage) const {
        for_each_pixel(device_, {size.width, tile.count * size.height},
                       view_net::OnEachView<Stage>{stage, size.height});
    }

    void warp_maps(const Tile& tile) {
        using namespace view_net;
        const TraceScope scope(device_, "project");
        const TensorView<SplatPair> splats = resize(splats_, tile);
        device_.fill_bytes(splats.data, 0, splats_.bytes());
        const bool keeps_rows = tile.views.on_baseline;
        run(tile, {tile.views.eye_width, keeps_rows ? tile.size.height : tile.views.eye_height},
            SplatEyes{tile, keeps_rows ? tile.top : 0, splats});
        run(tile, tile.size, FindSurfaces{tile, splats, resize(surfaces_, tile), resize(edges_, tile)});
        run(tile, tile.size, ExtremesInRow{surfaces_.view(), resize(extremes_, tile)});
    }

    /// Plans `rows` rows of the tile, from its row `first_row` on.
    void plan_rows(const Tile& tile, int first_row, int rows, ImageView<glsl::PlanTexel> plan) {
        using namespace view_net;
        const TraceScope scope(device_, "plan");
        const Size padded{round_up(tile.size.width, 2), round_up(tile.size.height, 2)};

        // Both stages use one buffer. The colour stage's input is its planes followed by the geometry stage's state,
        // and overwrites the geometry stage's narrower input.
        const TensorView<Half> colour_input = resize(input_, tile, 2, kColourShape.inputs());
        const TensorView<Half> geometry_input = resize(input_, tile, 2, kGeometryShape.inputs());
        const TensorView<Half> state = colour_input.slice(4 * kColourInputs, kWidth);
        run(tile, padded,
            DescribeGeometry{tile, surfaces_.view(), edges_.view(), extremes_.view(), resize(colours_, tile),
                             geometry_input});
        const Inpainting inpainting = sum_cells(tile);
        const auto geometry = geometry_.run(geometry_input, state, output_);
        run(tile, padded, ChooseSamples{tile, inpainting, geometry, resize(disparities_, tile), colour_input});
        const auto colour = colour_.run(colour_input, state, output_);
        run(tile, {tile.size.width, rows},
            WritePlan{tile, first_row, inpainting, disparities_.view(), colour_input, colour, plan});
    }

    view_net::Inpainting sum_cells(const Tile& tile) {
        using namespace view_net;
        const WarpedViews warped{surfaces_.view(), edges_.view(), colours_.view()};
        const TensorView<ColourSum> known = resize(known_sums_, tile, kFineCell);
        const TensorView<ColourSum> fine = resize(fine_sums_, tile, kFineCell);
        const TensorView<ColourSum> coarse = resize(coarse_sums_, tile, kCoarseCell);
        run(tile, fine.size(), SumFineCells{warped, known, fine});
        run(tile, coarse.size(), SumCoarseCells{fine, coarse});
        return {warped, extremes_.view(), known, fine, coarse};
    }

    Device device_;
    int tile_pixels_;
    std::shared_ptr<nn::UNet::Scratch> scratch_ = std::make_shared<nn::UNet::Scratch>();
    view_net::LayerStack geometry_;
    view_net::LayerStack colour_;

    nn::Tensor<SplatPair> splats_;
    nn::Tensor<view_net::Surface> surfaces_;
    nn::Tensor<view_net::BackgroundEdge> edges_;
    nn::Tensor<view_net::Extremes> extremes_;
    nn::Tensor<Rgba> colours_;
    nn::Tensor<view_net::ColourSum> known_sums_;
    nn::Tensor<view_net::ColourSum> fine_sums_;
    nn::Tensor<view_net::ColourSum> coarse_sums_;
    nn::Tensor<view_net::SampleDisparities> disparities_;
    nn::Tensor<nn::Half> input_;
    nn::Tensor<nn::Half> output_;
    ImagePool<glsl::PlanTexel> plans_;
};

LearnedSynthesizer::LearnedSynthesizer(const Device& device, const nn::Weights& weights, int tile_pixels)
    : network_(std::make_unique<Network>(device, weights, tile_pixels)) {}

LearnedSynthesizer::~LearnedSynthesizer() = default;

Plan LearnedSynthesizer::plan(const Drawing& drawing, const RenderSettings& /*settings*/) {
    return network_->plan(drawing);
}

}  // namespace midview
