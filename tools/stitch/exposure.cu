#include "tools/stitch/exposure.hpp"

#include "core/for_each_team.hpp"
#include "core/trace/trace.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview::stitching {
namespace {

constexpr int kBlocksPerSide = 24;
constexpr int kBlocks = kBlocksPerSide * kBlocksPerSide;

/// Sums an overlap's colours, with one team for each block of the first photo. The lanes divide a grid of samples among
/// them and skip the clipped ones.
struct SumBlocks {
    static constexpr int kSamplesPerSide = 8;
    static constexpr float kClipped = 250;

    ImageView<const Rgba> first;
    ImageView<const Rgba> second;
    Transfer transfer;
    BlockSums* blocks;

    MIDVIEW_HD static bool clipped(std::array<float, 3> colour) {
        return colour[0] > kClipped || colour[1] > kClipped || colour[2] > kClipped;
    }

    MIDVIEW_HD void operator()(Team team, int block) const {
        constexpr float kShare = 1.0f / (kBlocksPerSide * kSamplesPerSide);
        BlockSums sums{};
        for (int i = team.lane(); i < kSamplesPerSide * kSamplesPerSide; i += Team::kSize) {
            const int column = block % kBlocksPerSide * kSamplesPerSide + i % kSamplesPerSide;
            const int row = block / kBlocksPerSide * kSamplesPerSide + i / kSamplesPerSide;
            const Point at{float(column * first.width) * kShare, float(row * first.height) * kShare};
            Point found;
            if (!transfer.map(at, found)) continue;
            const auto a = interpolate<Bilinear>(first, at), b = interpolate<Bilinear>(second, found);
            if (clipped(a) || clipped(b)) continue;
            for (int c = 0; c < 3; ++c) {
                sums.first[c] += int(lrintf(a[c]));
                sums.second[c] += int(lrintf(b[c]));
            }
        }
        for (int c = 0; c < 3; ++c) {
            sums.first[c] = team.sum(sums.first[c]);
            sums.second[c] = team.sum(sums.second[c]);
        }
        if (team.leads()) blocks[block] = sums;
    }
};

/// Returns the logarithm of the second photo's brightness relative to the first's. It is the median of the blocks'
/// ratios, weighted by their brightness, so moving objects do not bias it.
float log_ratio(std::span<const BlockSums> blocks, int channel) {
    // A channel that is nearly black follows the other two instead of its own noise.
    const auto brightness = [channel](const int(&sums)[3]) {
        return float(sums[channel]) + 0.02f * float(sums[0] + sums[1] + sums[2]);
    };
    std::vector<std::pair<float, float>> ratios;
    float total = 0;
    for (const BlockSums& block : blocks) {
        const float first = brightness(block.first), second = brightness(block.second);
        if (first == 0 || second == 0) continue;
        total += ratios.emplace_back(second / first, first + second).second;
    }
    std::sort(ratios.begin(), ratios.end());
    float below = 0;
    for (const auto& [ratio, weight] : ratios) {
        if ((below += weight) >= total / 2) return std::log(ratio);
    }
    return 0;
}

/// Solves for the logarithms of the gains by relaxation. Each link in turn moves its two photos a little towards
/// agreement, which keeps the sum at 0 and spreads the error around a loop.
std::vector<float> log_gains(std::size_t count, std::span<const Link> links, std::span<const float> log_ratios) {
    std::vector<float> gains(count);
    for (std::size_t sweep = 0; sweep < 8 * count * count; ++sweep) {
        for (std::size_t i = 0; i < links.size(); ++i) {
            const float pull = (gains[links[i].second] + log_ratios[i] - gains[links[i].first]) / 8;
            gains[links[i].first] += pull;
            gains[links[i].second] -= pull;
        }
    }
    return gains;
}

}  // namespace

std::vector<Gain> match_exposures(const Device& device, std::span<const Photo> photos, const Bundle& bundle,
                                  Readback<BlockSums>& block_sums) {
    const TraceScope scope(device, "exposure");
    const std::vector<Link>& links = bundle.links;
    BlockSums* blocks = block_sums.prepare(device, int(links.size()) * kBlocks);
    for (std::size_t i = 0; i < links.size(); ++i) {
        const Photo &first = photos[links[i].first], &second = photos[links[i].second];
        const Transfer transfer{first.intrinsics, bundle.rays_between(links[i]), second.intrinsics};
        for_each_team(device, kBlocks, SumBlocks{first.pixels(), second.pixels(), transfer, blocks + i * kBlocks});
    }
    const std::vector<BlockSums> sums = block_sums.send(device).wait();

    std::vector<Gain> gains(photos.size());
    std::vector<float> ratios(links.size());
    for (int channel = 0; channel < 3; ++channel) {
        for (std::size_t i = 0; i < links.size(); ++i)
            ratios[i] = log_ratio(std::span(sums).subspan(i * kBlocks, kBlocks), channel);
        const std::vector<float> logs = log_gains(photos.size(), links, ratios);
        for (std::size_t photo = 0; photo < photos.size(); ++photo) gains[photo][channel] = std::exp(logs[photo]);
    }
    return gains;
}

}  // namespace midview::stitching
