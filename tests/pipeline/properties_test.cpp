// What holds for any picture and any settings. ctest fixes the seed; run by hand, each run draws a new one, and
// RC_PARAMS="max_success=1000" looks further.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "pipeline/settings_file.hpp"
#include "tests/pipeline/random_settings.hpp"
#include "tests/pipeline/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

/// Both ends included, and all as likely from the first case on.
int any_between(int low, int high) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

Settings any_method() {
    Settings settings;
    settings.apply(Preset(any_between(0, 2)));
    if (settings.preset != Preset::paper) {
        settings.stereo.matcher = MatcherKind(any_between(0, 2));
        settings.stereo.cost = Cost(any_between(0, 2));
    }
    return settings;
}

/// The rig corrects the right eye to the left one, which is neither symmetric nor blind to a shift.
void take_eyes_as_they_are(Settings& settings, DisparityRange range) {
    settings.rig.range = range;
    settings.rig.alignment = Alignment{};
    settings.rig.colour = ColourMatch{};
    settings.rig.bars = Bars{};
}

Pipeline::Input frame_of(const Image<Rgba>& left, const Image<Rgba>& right) {
    return std::make_shared<DecodedFrame>(without_alpha(left), without_alpha(right));
}

template <class T>
Image<T> mirrored(const Image<T>& image) {
    return make_image(image.size(), [&](int x, int y) { return image(image.width() - 1 - x, y); });
}

class Properties : public OnEachDevice {
protected:
    Image<Rgb> view_of(const Image<Rgba>& left, const Image<Rgba>& right, const Settings& settings) const {
        PipelineRun run(device, settings);
        return midview::view_of(run, frame_of(left, right));
    }

    Image<Disparity> disparity_of(const Eyes& eyes, const Settings& settings) const {
        PipelineRun run(device, settings);
        return to_host(device, run.analyse(frame_of(eyes.left, eyes.right)).maps().left);
    }
};
ON_EACH_DEVICE(Properties);

// Not bit for bit: blocks, pyramids and ties are anchored at the left edge.
TEST_P(Properties, SwappingAndMirroringTheEyesMirrorsTheView) {
    EXPECT_TRUE(rc::check([&] {
        const int farthest = any_between(-8, 4);
        const DemoScene scene({any_between(96, 160), any_between(54, 90)}, {farthest, farthest + any_between(2, 10)});
        const Eyes eyes = demo_eyes(scene, any_between(0, 100) / 10.0);
        Settings settings = any_method();
        take_eyes_as_they_are(settings, scene.range());
        settings.render.position = float(any_between(0, 8)) / 8;
        const Image<Rgb> view = view_of(eyes.left, eyes.right, settings);

        settings.render.position = 1 - settings.render.position;
        const Image<Rgb> in_mirror = view_of(mirrored(eyes.right), mirrored(eyes.left), settings);
        RC_ASSERT(psnr(mirrored(in_mirror), view) > 33);
    }));
}

TEST_P(Properties, IdenticalEyesReturnThemselves) {
    EXPECT_TRUE(rc::check([&] {
        const Size size{any_between(16, 128), any_between(16, 72)};
        const int seed = any_between(0, 100);
        const Image<Rgba> eye =
            any_between(0, 1) == 0 ? bands(size, {0}, seed).left : demo_eyes(DemoScene(size, {0, 0}), seed / 10.0).left;
        Settings settings = any_method();
        settings.render.position = float(any_between(0, 8)) / 8;
        RC_ASSERT(bool(same_pixels(view_of(eye, eye, settings), without_alpha(eye))));
    }));
}

TEST_P(Properties, ShiftingOneEyeShiftsTheDisparity) {
    EXPECT_TRUE(rc::check([&] {
        constexpr int kReach = 16;
        const Size size{any_between(96, 160), any_between(48, 72)};
        const int seed = any_between(0, 100);
        const int top = any_between(-kReach / 2, kReach / 2);
        const int bottom = any_between(top, kReach / 2);
        const int shift = any_between(-kReach / 2, kReach / 2);
        Settings settings = any_method();
        take_eyes_as_they_are(settings, {-kReach - 1, kReach + 1});
        const Image<Disparity> before = disparity_of(bands(size, {top, bottom}, seed), settings);
        const Image<Disparity> after = disparity_of(bands(size, {top + shift, bottom + shift}, seed), settings);

        // At the sides, the shift moves pixels into and out of the other eye's sight.
        const Rect seen{2 * kReach, 0, size.width - 4 * kReach, size.height};
        int followed = 0;
        for (int y = 0; y < size.height; ++y) {
            for (int x = seen.x; x < seen.x + seen.width; ++x) {
                followed += std::abs(after(x, y) - before(x, y) - shift * kSubpixels) <= kSubpixels / 4;
            }
        }
        RC_ASSERT(followed >= 0.99 * double(seen.size().area()));
    }));
}

TEST(SettingsProperties, AnySettingsComeBackFromTheirFile) {
    const ScratchFolder folder;
    EXPECT_TRUE(rc::check([&](const std::vector<std::uint32_t>& changes) {
        Settings saved, loaded;
        Parameters of_saved, of_loaded;
        saved.declare(of_saved);
        loaded.declare(of_loaded);
        for (const std::uint32_t seed : changes) {
            Random random(seed);
            const Parameter& parameter = of_saved.all()[random() % of_saved.all().size()];
            parameter.assign(random_value(parameter, random));
        }
        const std::string text = settings_as_toml(of_saved);
        RC_LOG(text);
        write_file(folder / "settings.toml", text);
        load_settings(folder / "settings.toml", of_loaded);
        RC_ASSERT(loaded == saved);
    }));
}

}  // namespace
}  // namespace midview
