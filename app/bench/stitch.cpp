// Three generated photographs in host memory to their panorama in host memory, with nothing known about them before.
#include <cmath>

#include "app/bench/bench.hpp"
#include "core/device.hpp"
#include "core/error.hpp"
#include "media/demo/demo_scene.hpp"
#include "tools/stitch/stitcher.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview {
namespace {

constexpr Size kSize{3840, 2880};
constexpr float kFocal = 3700;  ///< 55 degrees across.
/// The demo scene is wrapped round the camera, on a cylinder of that radius in its own pixels.
constexpr Size kSceneSize{4200, 1680};
constexpr float kSceneRadius = 1850;

struct Take {
    float pan;
    float roll;
    float gain;
};

/// Out of order, by hand and with automatic exposure. Neighbours share a third of their view.
constexpr Take kTakes[] = {{0.64f, 0.02f, 0.85f}, {-0.64f, -0.03f, 1.1f}, {0, 0, 1}};

void photograph(ImageView<const Rgba> scene, Take take, ImageView<Rgb> picture) {
    const float cosine = std::cos(take.roll) / kFocal, sine = std::sin(take.roll) / kFocal;
    parallel_for(kSize.height, [&](int begin, int end) {
        for (int y = begin; y < end; ++y) {
            for (int x = 0; x < kSize.width; ++x) {
                const Point off{float(x) - float(kSize.width - 1) / 2, float(y) - float(kSize.height - 1) / 2};
                const Point ray{cosine * off.x - sine * off.y, sine * off.x + cosine * off.y};
                const Point at{float(scene.width) / 2 + kSceneRadius * (take.pan + std::atan(ray.x)),
                               float(scene.height) / 2 + kSceneRadius * ray.y / std::sqrt(1 + ray.x * ray.x)};
                picture(x, y) =
                    without_alpha(reexposed(interpolate<Bilinear>(scene, at), {take.gain, take.gain, take.gain}));
            }
        }
    });
}

void time_stitch(Bench& bench) {
    const Device& device = bench.device();
    Image<Rgb> drawn(kSceneSize);
    DemoScene(kSceneSize, {0, 0}).draw(0, 0.5f, drawn);
    Image<Rgba> scene(kSceneSize);
    std::transform(drawn.data(), drawn.data() + kSceneSize.area(), scene.data(), opaque);

    std::vector<Image<Rgb>> pictures;
    std::vector<StitchInput> photographs;
    for (const Take& take : kTakes) {
        photograph(scene, take, pictures.emplace_back(kSize, device.staging_memory()));
        photographs.push_back({pictures.back()});
    }

    Stitcher stitcher(device);
    Image<Rgba> result;
    bench.time_on_host("stitch", [&](int /*run*/) {
        const Panorama panorama = stitcher.stitch(photographs);
        if (!panorama.left_out.empty()) throw Error("the benchmark's photographs were not all stitched");
        copy(device, panorama.pixels, result.resize(device.staging_memory(), panorama.pixels.size()));
        device.synchronize();
    });
    bench.results().back().size = kSize;
}

const bool kRegistered = register_bench_row("stitch", time_stitch);

}  // namespace
}  // namespace midview
