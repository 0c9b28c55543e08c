#include "stereo/cost/cost_rows.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/device.hpp"
#include "stereo/cost/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/cost/cost_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace midview::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::int16_t, CostRows::kOverrun>;

/// Copies the first `planes` bytes of each pixel of a row into that many rows.
void split_row(const std::uint8_t* HWY_RESTRICT pixels, int width, int planes, std::uint8_t* HWY_RESTRICT rows,
               std::ptrdiff_t stride) {
    if (planes == 1) return void(std::copy_n(pixels, width, rows));
    for (int plane = 0; plane < planes; ++plane) {
        for (int x = 0; x < width; ++x) rows[plane * stride + x] = pixels[4 * x + plane];
    }
}

void absolute_differences(const std::uint8_t* left, const std::uint8_t* right, std::ptrdiff_t stride, int planes,
                          int limit, int count, std::int16_t* costs) {
    const Words words;
    const hn::Rebind<std::uint8_t, Words> bytes;
    for (int i = 0; i < count; i += hn::Lanes(words)) {
        const auto difference = [&](int plane) HWY_ATTR {
            return hn::Abs(hn::Sub(hn::PromoteTo(words, hn::LoadU(bytes, left + plane * stride + i)),
                                   hn::PromoteTo(words, hn::LoadU(bytes, right + plane * stride + i))));
        };
        const auto sum = planes == 1 ? difference(0) : hn::Add(difference(0), hn::Add(difference(1), difference(2)));
        hn::StoreU(hn::Min(sum, hn::Set(words, limit)), words, costs + i);
    }
}

void hamming_distances(const std::uint8_t* left, const std::uint8_t* right, std::ptrdiff_t stride, int count,
                       std::int16_t* costs) {
    const hn::CappedTag<std::uint8_t, CostRows::kOverrun> bytes;
    HWY_ALIGN std::uint8_t distances[CostRows::kMaxRun];
    for (int i = 0; i < count; i += hn::Lanes(bytes)) {
        const auto bits = [&](int plane) HWY_ATTR {
            const std::ptrdiff_t at = plane * stride + i;
            return hn::PopulationCount(hn::Xor(hn::LoadU(bytes, left + at), hn::LoadU(bytes, right + at)));
        };
        hn::Store(hn::Add(hn::Add(bits(0), bits(1)), hn::Add(bits(2), bits(3))), bytes, distances + i);
    }
    const Words words;
    for (int i = 0; i < count; i += hn::Lanes(words)) {
        hn::StoreU(hn::PromoteTo(words, hn::Load(hn::Rebind<std::uint8_t, Words>(), distances + i)), words, costs + i);
    }
}

}  // namespace
}  // namespace midview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace midview {
namespace {

HWY_EXPORT(split_row);
HWY_EXPORT(absolute_differences);
HWY_EXPORT(hamming_distances);

int plane_count(Cost cost) {
    return cost == Cost::grey ? 1 : cost == Cost::colour ? 3 : int(sizeof(CensusCode));
}

Size padded_size(Size size, int margin, Cost cost) {
    return {size.width + 2 * margin + CostRows::kOverrun, size.height * plane_count(cost)};
}

template <class Pixel>
void split_into_planes(ImageView<const Pixel> image, int margin, ImageView<std::uint8_t> planes) {
    const int count = planes.height / image.height;
    parallel_for(image.height, [&](int begin, int end) {
        for (int y = begin; y < end; ++y) {
            const auto* pixels = reinterpret_cast<const std::uint8_t*>(image.row(y));
            HWY_DYNAMIC_DISPATCH(split_row)(pixels, image.width, count, planes.row(y * count) + margin, planes.stride);
            for (int plane = 0; plane < count; ++plane) {
                std::uint8_t* row = planes.row(y * count + plane);
                std::uint8_t* last = row + margin + image.width - 1;
                std::fill(row, row + margin, row[margin]);
                std::fill(last + 1, row + planes.width, *last);
            }
        }
    });
}

}  // namespace

void CostRows::load(const CostImages& images, DisparityRange range) {
    cost_ = images.cost;
    limit_ = images.limit;
    width_ = images.size.width;
    margin_ = std::max(std::abs(range.min), std::abs(range.max));
    const auto split = [&](const auto& pair) {
        const Size size = padded_size(images.size, margin_, cost_);
        split_into_planes(pair.left, margin_, left_.resize(Memory::host, size));
        split_into_planes(pair.right, margin_, right_.resize(Memory::host, size));
    };
    switch (cost_) {
        case Cost::grey:
            return split(images.grey);
        case Cost::colour:
            return split(images.colour);
        case Cost::census:
            return split(images.census);
    }
}

void CostRows::compute(int y, int left_x, int right_x, int count, std::int16_t* costs) const {
    const int planes = plane_count(cost_);
    const std::uint8_t* left = &left_(margin_ + left_x, y * planes);
    const std::uint8_t* right = &right_(margin_ + right_x, y * planes);
    if (cost_ != Cost::census) {
        return HWY_DYNAMIC_DISPATCH(absolute_differences)(left, right, left_.width(), planes, limit_, count, costs);
    }
    HWY_DYNAMIC_DISPATCH(hamming_distances)(left, right, left_.width(), count, costs);
    const int first_inside = std::clamp(-std::min(left_x, right_x), 0, count);
    const int end_inside = std::clamp(width_ - std::max(left_x, right_x), 0, count);
    std::fill(costs, costs + first_inside, kNeutralCensusCost);
    std::fill(costs + end_inside, costs + count, kNeutralCensusCost);
}

std::size_t CostRows::bytes_needed(Size size, int disparities, Cost cost) {
    return 2 * padded_size(size, disparities, cost).area();
}

}  // namespace midview
#endif
