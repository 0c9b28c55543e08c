#include "tools/stitch/stitcher.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/trace/trace.hpp"
#include "tools/stitch/compositor.hpp"
#include "tools/stitch/registration.hpp"

namespace midview {

using namespace stitching;

class Stitcher::Work {
public:
    explicit Work(const Device& device) : device_(device), finder_(device), compositor_(device) {}

    Panorama stitch(std::span<const Photograph> photographs, const StitchSettings& settings) {
        const TraceScope scope(device_, "stitch");
        const bool find_distortion =
            !settings.distortion && std::ranges::none_of(photographs, [](auto& one) { return one.lens.has_value(); });
        load(photographs, settings.distortion.value_or(Distortion{}));
        const auto [used, bundle] = register_shots(device_, shots_, finder_, find_distortion);
        const Canvas canvas = plan_canvas(bundle, used, settings);
        const std::vector<Gain> gains = settings.match_exposure ? match_exposures(device_, shots_, bundle, block_sums_)
                                                                : std::vector(shots_.size(), Gain{1, 1, 1});
        return {compositor_.draw(canvas, shots_, gains),
                canvas.surface.cylinder ? Projection::cylindrical : Projection::planar,
                find_distortion ? shots_.front().optics.lens().distortion.k1 : 0, all_but(used)};
    }

private:
    void load(std::span<const Photograph> photographs, const Distortion& distortion) {
        std::size_t pixels = 0;
        for (const Photograph& photograph : photographs) pixels += photograph.pixels.size().area();
        require_stitchable(photographs.size(), pixels);
        shots_.resize(photographs.size());
        for (std::size_t index = 0; index < shots_.size(); ++index) {
            const auto& [picture, lens] = photographs[index];
            shots_[index].load(device_, picture, staging_);
            shots_[index].optics = lens ? Optics(*lens, picture.size()) : Optics::centred(picture.size(), distortion);
        }
    }

    std::vector<int> all_but(std::span<const int> used) const {
        std::vector<int> others;
        for (int index = 0; index < std::ssize(shots_); ++index) {
            if (std::ranges::count(used, index) == 0) others.push_back(index);
        }
        return others;
    }

    Device device_;
    Image<Rgb> staging_;
    std::vector<Shot> shots_;
    OverlapFinder finder_;
    Readback<BlockSums> block_sums_;
    Compositor compositor_;
};

void require_stitchable(std::size_t photographs, std::size_t pixels) {
    if (photographs > kMaxPhotographs) {
        throw Error("{} photographs are more than the limit of {}; stitch them in parts", photographs, kMaxPhotographs);
    }
    if (pixels > kMaxPhotographPixels) {
        throw Error("the photographs pass the limit of {} megapixels in all; stitch fewer or smaller ones",
                    kMaxPhotographPixels / 1'000'000);
    }
}

Stitcher::Stitcher(const Device& device) : work_(std::make_unique<Work>(device)) {}
Stitcher::~Stitcher() = default;

Panorama Stitcher::stitch(std::span<const Photograph> photographs, const StitchSettings& settings) {
    return work_->stitch(photographs, settings);
}

}  // namespace midview
