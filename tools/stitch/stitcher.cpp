#include "tools/stitch/stitcher.hpp"

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "core/trace/trace.hpp"
#include "tools/stitch/compositor.hpp"
#include "tools/stitch/registration.hpp"

namespace midview {
namespace {

std::optional<Distortion> parse_distortion(std::string_view text) {
    constexpr Limits kCoefficient{-0.3, 0.3};
    if (text == "auto") return {};
    const std::vector<std::string_view> terms = split(text, ',');
    if (terms.empty() || terms.size() > 2) throw UsageError("'{}' is not auto, K1 or K1,K2", text);
    return Distortion{.k1 = float(parse_real(terms[0], kCoefficient)),
                      .k2 = terms.size() == 2 ? float(parse_real(terms[1], kCoefficient)) : 0};
}

}  // namespace

void StitchSettings::declare(Parameters& parameters) {
    parameters.group("Stitching");
    parameters.choice<PanoramaProjection>("projection", projection,
                                          {{"auto", PanoramaProjection::automatic},
                                           {"planar", PanoramaProjection::planar},
                                           {"cylindrical", PanoramaProjection::cylindrical}},
                                          "A plane keeps lines straight, and a cylinder holds a wide sweep");
    parameters.number("scale", scale, {0.05, 4}, "", "The panorama's resolution, relative to the middle photograph's");
    parameters.flag("match-exposure", match_exposure, "Even out brightness and colour between the photographs");
    parameters.custom(
        "distortion", "auto|K1[,K2]",
        [this] { return distortion ? fmt::format("{},{}", distortion->k1, distortion->k2) : "auto"; },
        [this](std::string_view text) { distortion = parse_distortion(text); },
        "The lens's radial distortion, with radii in half diagonals; a barrel is negative");
}

using namespace stitching;

class Stitcher::Work {
public:
    explicit Work(const Device& device) : device_(device), finder_(device), compositor_(device) {}

    Panorama stitch(std::span<const StitchInput> inputs, const StitchSettings& settings) {
        const TraceScope scope(device_, "stitch");
        const bool find_distortion =
            !settings.distortion && std::ranges::none_of(inputs, [](auto& one) { return one.lens.has_value(); });
        load(inputs, settings.distortion.value_or(Distortion{}));
        const auto [used, bundle] = register_photos(device_, photos_, finder_, find_distortion);
        const Canvas canvas = plan_canvas(bundle, used, settings);
        const std::vector<Gain> gains = settings.match_exposure ? match_exposures(device_, photos_, bundle, block_sums_)
                                                                : std::vector(photos_.size(), Gain{1, 1, 1});
        return {compositor_.draw(canvas, photos_, gains),
                canvas.surface.cylinder ? PanoramaProjection::cylindrical : PanoramaProjection::planar,
                find_distortion ? photos_.front().intrinsics.lens().distortion.k1 : 0, all_but(used)};
    }

private:
    void load(std::span<const StitchInput> inputs, const Distortion& distortion) {
        std::size_t pixels = 0;
        for (const StitchInput& input : inputs) pixels += input.pixels.size().area();
        require_stitchable(inputs.size(), pixels);
        photos_.resize(inputs.size());
        for (std::size_t index = 0; index < photos_.size(); ++index) {
            const auto& [picture, lens] = inputs[index];
            photos_[index].load(device_, picture, staging_);
            photos_[index].intrinsics =
                lens ? Intrinsics(*lens, picture.size()) : Intrinsics::centred(picture.size(), distortion);
        }
    }

    std::vector<int> all_but(std::span<const int> used) const {
        std::vector<int> others;
        for (int index = 0; index < std::ssize(photos_); ++index) {
            if (std::ranges::count(used, index) == 0) others.push_back(index);
        }
        return others;
    }

    Device device_;
    Image<Rgb> staging_;
    std::vector<Photo> photos_;
    OverlapFinder finder_;
    Readback<BlockSums> block_sums_;
    Compositor compositor_;
};

void require_stitchable(std::size_t photos, std::size_t pixels) {
    if (photos > kMaxPhotographs) {
        throw Error("{} photographs are more than the limit of {}; stitch them in parts", photos, kMaxPhotographs);
    }
    if (pixels > kMaxPhotographPixels) {
        throw Error("the photographs pass the limit of {} megapixels in all; stitch fewer or smaller ones",
                    kMaxPhotographPixels / 1'000'000);
    }
}

Stitcher::Stitcher(const Device& device) : work_(std::make_unique<Work>(device)) {}
Stitcher::~Stitcher() = default;

Panorama Stitcher::stitch(std::span<const StitchInput> inputs, const StitchSettings& settings) {
    return work_->stitch(inputs, settings);
}

Rect largest_opaque_rect(ImageView<const Rgba> picture) {
    Rect best;
    std::vector<int> heights(picture.width + 1);  // The opaque run that ends in this row; the last entry stays 0.
    std::vector<int> rising;                      // A stack of the columns whose rectangles can still grow.
    for (int y = 0; y < picture.height; ++y) {
        rising.clear();
        for (int x = 0; x <= picture.width; ++x) {
            if (x < picture.width) heights[x] = picture(x, y).a != 0 ? heights[x] + 1 : 0;
            while (!rising.empty() && heights[rising.back()] >= heights[x]) {
                const int height = heights[rising.back()];
                rising.pop_back();
                const int left = rising.empty() ? 0 : rising.back() + 1;
                const Rect rect{left, y + 1 - height, x - left, height};
                if (rect.size().area() > best.size().area()) best = rect;
            }
            rising.push_back(x);
        }
    }
    return best;
}

}  // namespace midview
