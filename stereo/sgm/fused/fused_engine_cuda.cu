// The fused engine's memory layout and the order of its passes. All of its kernels are compiled here.
#include "stereo/sgm/fused/census_transform.cuh"
#include "stereo/sgm/fused/winner_take_all.cuh"

namespace midview::sgm {
namespace {

using fused::Workspace;

constexpr int kMaxDisparities = 256;

Workspace shape_workspace(Size size, int disparities) {
    Workspace work{};
    work.size = size;
    work.lane_labels = disparities <= kMaxDisparities / 2 ? 4 : 8;
    work.columns = round_up(size.width, fused::kChunk);
    work.left_padding = work.columns - size.width;
    work.pixel_pitch = work.columns + 2;  // A chunk reads one pixel past its end.
    work.quad_pitch = (work.columns + work.labels()) / work.lane_labels;
    return work;
}

struct Extent {
    std::size_t inputs;  ///< The bytes of the pixels and quads, whose padding must be zero.
    std::size_t total;
};

/// Points the workspace's arrays into the memory at `base`, and returns their size. A null `base` only measures.
Extent lay_out(Workspace& work, int axes, std::byte* base) {
    std::size_t used = 0;
    const auto place = [&]<class T>(T*& array, std::size_t rows, std::size_t pitch, std::size_t margin_rows) {
        if (base) array = reinterpret_cast<T*>(base + used) + margin_rows * pitch;
        used += ((rows + 2 * margin_rows) * pitch * sizeof(T) + 255) / 256 * 256;
    };
    const std::size_t labels = work.labels();
    place(work.pixels, work.size.height, work.pixel_pitch, Workspace::kMarginRows);
    place(work.quads, work.size.height, work.columns + labels, Workspace::kMarginRows);
    const std::size_t inputs = used;
    place(work.frontier_ready, work.size.height, 2, 0);
    place(work.started_blocks, 1, 1, 0);
    for (int axis = 0; axis < axes; ++axis) {
        place(work.checkpoints[axis], work.lines(axis), work.checkpoints_per_line(axis) * labels, 0);
        if (axis != fused::kRows)
            place(work.sums[axis], work.size.height, work.columns * labels, Workspace::kMarginRows);
    }
    return {inputs, used};
}

}  // namespace

bool FusedEngine::supports(int disparities, Cost cost, const SgmSettings& settings) {
    const bool two_paths_fit_a_byte = 2 * (settings.p2 + kMaxVolumeCost) < 256;
    return cost == Cost::census && disparities <= kMaxDisparities && (settings.paths == 4 || settings.paths == 8) &&
           two_paths_fit_a_byte;
}

std::size_t FusedEngine::bytes_needed(Size size, int disparities, int paths) {
    Workspace work = shape_workspace(size, disparities);
    return lay_out(work, paths / 2, nullptr).total;
}

void FusedEngine::match(const Device& device, const MatchTask& task, const Config& config, const Winners& winners) {
    const int axes = config.paths / 2;
    Workspace work = shape_workspace(task.grey.size(), task.range.count());
    work.config = config;
    const Extent extent = lay_out(work, axes, nullptr);
    if (extent.total > storage_.capacity()) cleared_for_.reset();
    storage_.reserve(Memory::gpu, extent.total);
    lay_out(work, axes, storage_.data());
    if (const std::pair shape(work.size, work.lane_labels); cleared_for_ != shape) {
        device.fill_bytes(storage_.data(), 0, extent.inputs);
        cleared_for_ = shape;
    }

    fused::census_pass(device, work, task.grey);
    census_done_.place(device);
    // Checkpoint passes are bound by arithmetic and aggregation passes by memory, so the axes gain from running
    // concurrently.
    while (int(axis_streams_.size()) < axes - 1) axis_streams_.push_back({device.sibling(), {}});
    for (int axis = 1; axis < axes; ++axis) {
        AxisStream& stream = axis_streams_[axis - 1];
        census_done_.hold(stream.device);
        fused::checkpoint_pass(stream.device, work, fused::Axis(axis));
        fused::aggregation_pass(stream.device, work, fused::Axis(axis));
        stream.done.place(stream.device);
    }
    winners.reset_right_keys(device);
    fused::checkpoint_pass(device, work, fused::kRows);
    for (int axis = 1; axis < axes; ++axis) axis_streams_[axis - 1].done.hold(device);
    fused::winner_take_all_pass(device, work, winners);
}

}  // namespace midview::sgm
