#include "app/export/output_defaults.hpp"

#include <algorithm>
#include <cmath>

#include "app/export/page/page_file.hpp"
#include "media/file_names.hpp"
#include "rig/sphere/flat_window.hpp"

namespace midview {
namespace {

/// What keeps a file small enough to send.
struct Budget {
    Size area;  ///< A view has at most this many pixels, in its own shape.
    int quality = kDefaultQuality;
    float rate = 0;  ///< Pictures a second in a photograph's sweep.
};

// GIF counts time in hundredths of a second, so its rate must divide 100.
constexpr Budget kPaletteBudget{.area = {480, 360}, .rate = 20};
constexpr Budget kWebpBudget{.area = {800, 600}, .quality = 80, .rate = 25};
constexpr Budget kPageBudget{.area = {1600, 1200}, .quality = 98};
constexpr float kAnimationPeriod = 1.2f;

void limit_area(DisplaySettings& display, Size eye, Size area) {
    const double scale = std::sqrt(double(area.area()) / double(eye.area()));
    if (scale >= 1 || !display.size.empty() || must_be_unscaled(display.kind) || is_multi_view(display.kind)) return;
    display.size = {std::max(int(std::lround(eye.width * scale)), 1),
                    std::max(int(std::lround(eye.height * scale)), 1)};
    display.framing = Framing::crop;  // Rounding would otherwise leave a bar of one pixel.
}

}  // namespace

void apply_output_defaults(const std::string& output, const SourceInfo& source, const std::set<std::string>& typed,
                           Settings& settings, SinkSettings& sink) {
    RenderSettings& render = settings.render;
    // A value that differs from the usual default has come from a settings file.
    const auto prefer = [&]<class T>(const char* flag, T& value, T usual, T preferred) {
        if (!typed.contains(flag) && value == usual) value = preferred;
    };
    const auto keep_to = [&](const Budget& budget) {
        const Size eye = settings.rig.calibration.empty() ? window_size(source.projection, source.eye) : source.eye;
        if (!typed.contains("display-size")) limit_area(render.display, eye, budget.area);
        prefer("quality", sink.quality, kDefaultQuality, budget.quality);
    };
    if (is_stereo_jpeg_name(output)) prefer("display", render.display.kind, Display::view, Display::side_by_side);
    if (is_page_name(output)) {
        render.sweep = true;  // The viewer moves the camera, so the settings of a sweep's depth have an effect.
        keep_to(kPageBudget);
    }

    const bool webp = extension_of(output) == ".webp";
    sink.animate |= webp && source.still && render.sweep;
    if (output_kind(output, sink.animate) != OutputKind::animation) return;
    const Budget& budget = webp ? kWebpBudget : kPaletteBudget;
    if (source.still) {
        prefer("sweep", render.sweep, false, true);
        prefer("sweep-period", render.sweep_period, RenderSettings{}.sweep_period, kAnimationPeriod);
        prefer("sequence-rate", settings.source.sequence_rate, SourceSettings{}.sequence_rate, budget.rate);
    }
    if (!source.still || render.sweep) keep_to(budget);
}

}  // namespace midview
