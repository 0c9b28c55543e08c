// The fused engine's memory layout and the order of its passes. All of its kernels are compiled here.
#include "stereo/sgm/fused/census_transform.cuh"
#include "stereo/sgm/fused/winner_take_all.cuh"

namespace midview::sgm {
namespace {

using fused::Shape;
using fused::Workspace;

template <class First, class... Wider, class Use>
auto with_first_that_holds(int disparities, Use use) {
    if constexpr (sizeof...(Wider) > 0) {
        if (disparities > First::kLabels) return with_first_that_holds<Wider...>(disparities, use);
    }
    return use(First{});
}

constexpr int kMostWithDiagonals = 256;

/// Returns `use(shape, whether there are diagonals)` for the narrowest shape that holds the range. Each shape takes
/// seconds to compile, so the rarer settings have fewer.
template <class Use>
auto with_shape(int disparities, int paths, Use use) {
    const auto straight = [&](auto shape) { return use(shape, std::false_type{}); };
    const auto diagonal = [&](auto shape) { return use(shape, std::true_type{}); };
    if (paths > 4) return with_first_that_holds<Shape<16, 4>, Shape<16, 8>, Shape<32, 8>>(disparities, diagonal);
    return with_first_that_holds<Shape<16, 4>, Shape<16, 6>, Shape<16, 8>, Shape<16, 10>, Shape<16, 12>, Shape<32, 8>,
                                 Shape<32, 16>, Shape<32, 32>>(disparities, straight);
}

template <class S>
Workspace shape_workspace(Size size, const Config& config) {
    Workspace work{};
    work.config = config;
    work.size = size;
    work.labels = S::kLabels;
    // A warp's lines span this many columns, and it follows a diagonal until the last of them has left the picture.
    constexpr int span = S::kLines * S::kLaneLabels;
    work.margin = work.has_diagonals() ? round_up(span + S::kChunk, S::ForRows::kChunk) : 0;
    work.padded = {round_up(round_up(size.width, span), S::ForRows::kChunk) + 2 * work.margin,
                   round_up(size.height, fused::kBandRows)};
    work.upper_rows = work.padded.height / (2 * fused::kBandRows) * fused::kBandRows;
    work.quad_planes = S::quad_planes(work.has_diagonals());
    return work;
}

/// Points the workspace's arrays into the memory at `base`, and returns their size. A null `base` only measures.
template <class S>
std::size_t lay_out(Workspace& work, std::byte* base) {
    std::size_t used = 0;
    const auto place = [&]<class T>(T*& array, std::size_t count) {
        if (base) array = reinterpret_cast<T*>(base + used);
        used += (count * sizeof(T) + 255) / 256 * 256;
    };
    const std::size_t pixels = work.padded.area();
    const int quad_entries = round_up(ceil_div(work.padded.width + work.labels, S::kLaneLabels), fused::kTileQuads);
    place(work.quads, std::size_t(work.padded.height) * work.quad_planes * quad_entries);
    place(work.frontier_ready, 2 * work.padded.height);
    place(work.tickets, 2);
    for (int axis = 0; axis < work.axes(); ++axis) {
        const int warps = fused::warps_for<S>(work, fused::Axis(axis));
        if (axis % 2 == 0) place(work.pixels[axis / 2], pixels);
        place(work.cells[axis], (axis == fused::kRows ? pixels / S::ForRows::kChunk : pixels) * S::kCellBytes);
        place(work.offsets[axis], pixels);
        place(work.frontiers[axis], std::size_t(2 * warps) * S::kLines * S::kCellBytes);
    }
    return used;
}

}  // namespace

bool FusedEngine::supports(int disparities, Cost cost, const SgmSettings& settings) {
    const bool two_paths_fit_a_byte = 2 * (settings.p2 + kMaxVolumeCost) < 256;
    return cost == Cost::census &&
           (settings.paths <= 4 || (settings.paths == 8 && disparities <= kMostWithDiagonals)) && two_paths_fit_a_byte;
}

std::size_t FusedEngine::bytes_needed(Size size, int disparities, const SgmSettings& settings) {
    return with_shape(disparities, settings.paths, [&]<class S>(S, auto /*diagonals*/) {
        Workspace work = shape_workspace<S>(size, {settings, {}});
        return lay_out<S>(work, nullptr);
    });
}

void FusedEngine::match(const Device& device, const MatchTask& task, const Config& config, const Winners& winners) {
    std::byte* memory = scratch_.bytes(bytes_needed(task.size(), task.range.count(), config));
    with_shape(task.range.count(), config.paths, [&]<class S, bool Diagonals>(S, std::bool_constant<Diagonals>) {
        Workspace work = shape_workspace<S>(task.size(), config);
        lay_out<S>(work, memory);
        fused::census_pass<S>(device, work, task.grey);
        // No axis has lines enough to fill a large card, so the axes run concurrently.
        while (std::ssize(axis_streams_) < work.axes() - 1) axis_streams_.emplace_back(device);
        for (int axis = fused::kColumns; axis < work.axes(); ++axis) {
            fused::aggregate_axis<S, Diagonals>(axis_streams_[axis - 1].fork(), work, fused::Axis(axis));
        }
        winners.reset_right_keys(device);
        fused::row_checkpoint_pass<typename S::ForRows>(device, work);
        for (int axis = fused::kColumns; axis < work.axes(); ++axis) axis_streams_[axis - 1].join();
        fused::winner_take_all_pass<typename S::ForRows>(device, work, winners);
    });
}

}  // namespace midview::sgm
