#include "media/formats/colour_conversion.hpp"

#include <algorithm>

namespace midview {
namespace {

constexpr double kDisplayGamma = 2.4;      // BT.1886
constexpr double kDiffuseWhiteNits = 203;  // BT.2408
constexpr float kHighlightKnee = 0.5f;

/// SMPTE ST 2084.
double pq_nits(double coded) {
    const double power = std::pow(coded, 1 / 78.84375);
    return 10000 * std::pow(std::max(power - 0.8359375, 0.0) / (18.8515625 - 18.6875 * power), 1 / 0.1593017578125);
}

/// BT.2100 on a display of 1000 nits, with the system gamma applied to each channel.
double hlg_nits(double coded) {
    const double scene =
        coded <= 0.5 ? coded * coded / 3 : (std::exp((coded - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return 1000 * std::pow(scene, 1.2);
}

double light_of(double coded, Transfer transfer) {
    if (transfer == Transfer::wide_gamut) return std::pow(coded, kDisplayGamma);
    return (transfer == Transfer::pq ? pq_nits(coded) : hlg_nits(coded)) / kDiffuseWhiteNits;
}

}  // namespace

const ToneMap* ToneMapCache::for_raster(const Device& device, const Raster& raster) {
    const Transfer transfer = raster.yuv ? raster.yuv->transfer : Transfer::standard;
    if (transfer == Transfer::standard) return nullptr;
    if (transfer == transfer_) return &tone_map_;

    ToneMap::Tables tables;
    for (int level = 0; level < ToneMap::kInputLevels; ++level) {
        tables.light[level] = float(light_of(level / (ToneMap::kInputLevels - 1.0), transfer));
    }
    for (int level = 0; level < ToneMap::kOutputLevels; ++level) {
        const double root = level / (ToneMap::kOutputLevels - 1.0);
        tables.coded[level] = std::uint8_t(std::lround(255 * std::pow(root, 2 / kDisplayGamma)));
    }
    storage_.reserve(device.memory(), sizeof tables);
    device.copy_bytes(storage_.data(), &tables, sizeof tables);
    device.synchronize();
    tone_map_ = {reinterpret_cast<const ToneMap::Tables*>(storage_.data()),
                 transfer == Transfer::wide_gamut ? 1 : kHighlightKnee};
    transfer_ = transfer;
    return &tone_map_;
}

}  // namespace midview
