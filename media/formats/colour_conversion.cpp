#include "media/formats/colour_conversion.hpp"

#include <algorithm>

namespace midview {
namespace {

constexpr double kDisplayGamma = 2.4;      // As in BT.1886.
constexpr double kDiffuseWhiteNits = 203;  // As in BT.2408.
constexpr float kHighlightKnee = 0.5f;

/// The PQ transfer function of SMPTE ST 2084.
double pq_nits(double coded) {
    const double power = std::pow(coded, 1 / 78.84375);
    return 10000 * std::pow(std::max(power - 0.8359375, 0.0) / (18.8515625 - 18.6875 * power), 1 / 0.1593017578125);
}

/// The HLG transfer function of BT.2100 for a 1000-nit display, with the system gamma applied to each channel.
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
    auto& [storage, map] = entries_[transfer];
    if (map.tables) return &map;

    ToneMap::Tables tables;
    for (int level = 0; level < ToneMap::kInputLevels; ++level) {
        tables.light[level] = float(light_of(level / (ToneMap::kInputLevels - 1.0), transfer));
    }
    for (int level = 0; level < ToneMap::kOutputLevels; ++level) {
        const double root = level / (ToneMap::kOutputLevels - 1.0);
        tables.coded[level] = std::uint8_t(std::lround(255 * std::pow(root, 2 / kDisplayGamma)));
    }
    storage.reserve(device.memory(), sizeof tables);
    device.copy_bytes(storage.data(), &tables, sizeof tables);
    device.synchronize();
    map = {reinterpret_cast<const ToneMap::Tables*>(storage.data()),
           transfer == Transfer::wide_gamut ? 1 : kHighlightKnee};
    return &map;
}

}  // namespace midview
