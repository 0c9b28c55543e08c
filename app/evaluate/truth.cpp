#include "app/evaluate/truth.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/device.hpp"
#include "media/demo/demo_scene.hpp"
#include "media/uploader.hpp"
#include "render/comfort.hpp"

namespace midview {
namespace {

// Decoding and discarding more than this many frames is slower than a seek.
constexpr int kMaxFramesToSkip = 30;

/// Returns whether the display shows exactly what a camera at the position would see, pixel for pixel.
bool shows_plain_view(const RenderSettings& settings, const DecodedFrame& frame) {
    const DisplaySettings& display = settings.display;
    const bool resized = !display.size.empty() && display.size != frame.size;
    const bool shifted = display.convergence != 0 || (display.parallax_tag && frame.convergence != 0);
    // A swing between the eyes needs no zoom.
    const bool swings_within =
        settings.stays_on_baseline() && std::abs(settings.position - 0.5f) + display.depth_strength / 2 <= 0.5f;
    const bool fitted = fits_depth(display) || fits_for_comfort(settings) || (crops_edges(settings) && !swings_within);
    return display.kind == Display::view && !resized && !shifted && !fitted;
}

}  // namespace

const Palette& error_palette() {
    static const Palette palette = [] {
        Palette made;
        for (int index = 0; index < int(made.size()); ++index) {
            const auto channel = [&](int order) { return std::uint8_t(std::clamp(3 * index - 255 * order, 0, 255)); };
            made[index] = {channel(0), channel(1), channel(2), 255};
        }
        return made;
    }();
    return palette;
}

GroundTruth::GroundTruth(const std::string& path) {
    SourceSettings settings;
    settings.allow_flat = true;
    if (!path.empty()) file_ = open_source({path}, settings, Device::cpu());
}

std::string GroundTruth::obstacle(const DecodedFrame& frame, const SourceInfo& source,
                                  const RenderSettings& settings) const {
    if (!file_ && !source.demo) return "No true view is known. Load one with Ctrl+T, or play the demo.";
    if (shows_plain_view(settings, frame)) return "";
    return "Only the display \"view\", at the eye's size and with no convergence, fit or zoom, can be held against the "
           "truth.";
}

TrueView GroundTruth::find(const DecodedFrame& frame, const SourceInfo& source, const RenderSettings& settings,
                           Size picture) {
    if (std::string reason = obstacle(frame, source, settings); !reason.empty()) return {{}, std::move(reason)};
    SharedImage<Rgb> view;
    if (file_) {
        const std::int64_t index = file_->info().still ? 0 : frame.index;
        if (!read(index)) return {{}, fmt::format("{} ends before frame {}.", file_->info().name, index)};
        view = read_;
    } else {
        source.demo->draw(frame.time, drawn_viewpoint(settings, frame.time),
                          view.allocate(demo_views_, Device::cpu(), source.demo->size()));
    }
    if (view.size() == picture) return {view, ""};
    return {{},
            fmt::format("The true view is {}x{}, but the picture is {}x{}.", view.width, view.height, picture.width,
                        picture.height)};
}

bool GroundTruth::read(std::int64_t index) {
    if (read_index_ == index) return true;
    if (!read_index_ || index < *read_index_ || index > *read_index_ + kMaxFramesToSkip) file_->seek(index);
    read_index_.reset();
    std::shared_ptr<const DecodedFrame> frame = file_->next();
    while (frame && frame->index < index) frame = file_->next();
    if (!frame) return false;
    read_ = SharedImage<Rgb>(to_rgb(Device::cpu(), frame->left));
    read_index_ = index;
    return true;
}

PictureError ErrorMeter::measure(const Picture& picture, ImageView<const Rgb> truth) {
    picture.read(pixels_.resize(Memory::host, picture.size()));
    return compare(pixels_, truth);
}

PictureError ErrorMeter::compare(ImageView<const Rgb> pixels, ImageView<const Rgb> truth) {
    PictureError error;
    const ImageView<Rgba> map = error.map.allocate(maps_, Device::cpu(), pixels.size());
    const Palette& palette = error_palette();
    std::atomic<std::int64_t> squares = 0;
    parallel_for(truth.height, [&](int first_row, int end_row) {
        std::int64_t sum = 0;
        for (int y = first_row; y < end_row; ++y) {
            for (int x = 0; x < truth.width; ++x) {
                const int red = pixels(x, y).r - truth(x, y).r;
                const int green = pixels(x, y).g - truth(x, y).g;
                const int blue = pixels(x, y).b - truth(x, y).b;
                sum += red * red + green * green + blue * blue;
                const int level = (std::abs(red) + std::abs(green) + std::abs(blue)) * 255 / (3 * kFullErrorLevels);
                map(x, y) = palette[std::min(level, 255)];
            }
        }
        squares += sum;
    });
    error.psnr = 10 * std::log10(255.0 * 255.0 * 3 * double(truth.size().area()) / double(squares));
    return error;
}

}  // namespace midview
