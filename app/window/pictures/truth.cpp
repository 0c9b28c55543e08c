#include "app/window/pictures/truth.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "app/window/pictures/palette.hpp"
#include "core/device.hpp"
#include "media/demo/demo_scene.hpp"
#include "media/uploader.hpp"

namespace midview {
namespace {

// Decoding on past this many frames is slower than a seek.
constexpr int kLongestRunUp = 30;

/// Whether the picture is just what a camera at the position would see, pixel for pixel.
bool shows_plain_view(const DisplaySettings& display, Size eye) {
    const bool resized = !display.size.empty() && display.size != eye;
    return display.kind == Display::view && !resized && display.convergence == 0 && !fits_depth(display);
}

}  // namespace

Truth::Truth(const std::string& path) {
    SourceSettings settings;
    settings.allow_flat = true;
    if (!path.empty()) file_ = open_source({path}, settings, Device::cpu());
}

std::string Truth::find(const DecodedFrame& frame, const SourceInfo& source, const RenderSettings& settings) {
    if (!file_ && !source.demo) return "No true view is known. Play the demo, or name one with --truth.";
    if (!shows_plain_view(settings.display, frame.size)) {
        return "Only the display \"view\", at the eye's size and with no convergence, can be held against the truth.";
    }
    if (!file_) {
        source.demo->draw(frame.time, drawn_position(settings, frame.time),
                          view_.resize(Memory::host, source.demo->size()));
    } else if (std::string obstacle = read(file_->info().still ? 0 : frame.index); !obstacle.empty()) {
        return obstacle;
    }
    if (view_.size() == frame.size) return "";
    return fmt::format("The true view is {}x{}, but an eye is {}x{}.", view_.width(), view_.height(), frame.size.width,
                       frame.size.height);
}

std::string Truth::read(std::int64_t index) {
    if (read_index_ == index) return "";
    if (!read_index_ || index < *read_index_ || index > *read_index_ + kLongestRunUp) file_->seek(index);
    read_index_.reset();
    std::shared_ptr<const DecodedFrame> frame = file_->next();
    while (frame && frame->index < index) frame = file_->next();
    if (!frame) return fmt::format("{} ends before frame {}.", file_->info().name, index);
    view_ = to_rgb(Device::cpu(), frame->left);
    read_index_ = index;
    return "";
}

double ErrorMeter::measure(const Picture& picture, ImageView<const Rgb> truth) {
    picture.read(pixels_.resize(Memory::host, picture.size()));
    errors_.resize(Memory::host, picture.size());
    const Palette& palette = error_palette();
    std::atomic<std::int64_t> squares = 0;
    parallel_for(truth.height, [&](int first_row, int end_row) {
        std::int64_t sum = 0;
        for (int y = first_row; y < end_row; ++y) {
            for (int x = 0; x < truth.width; ++x) {
                const int red = pixels_(x, y).r - truth(x, y).r;
                const int green = pixels_(x, y).g - truth(x, y).g;
                const int blue = pixels_(x, y).b - truth(x, y).b;
                sum += red * red + green * green + blue * blue;
                const int level = (std::abs(red) + std::abs(green) + std::abs(blue)) * 255 / (3 * kFullErrorLevels);
                errors_(x, y) = palette[std::min(level, 255)];
            }
        }
        squares += sum;
    });
    return 10 * std::log10(255.0 * 255.0 * 3 * double(truth.size().area()) / double(squares));
}

TextureView ErrorMeter::error_map() {
    if (texture_.size() != errors_.size()) texture_ = gl::Texture(errors_.size(), gl::Format::rgba8);
    texture_.upload(errors_.data(), errors_.width());
    return {texture_.name(), texture_.size()};
}

}  // namespace midview
