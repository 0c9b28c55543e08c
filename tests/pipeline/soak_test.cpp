// One pipeline through many small frames, while its source, size and settings change at random.
// MIDVIEW_SOAK_FRAMES=100000 makes it the full soak.
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/gl/context.hpp"
#include "core/log.hpp"
#include "media/demo/demo_scene.hpp"
#include "media/write/sink.hpp"
#include "tests/pipeline/random_settings.hpp"
#include "tests/pipeline/runs.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

constexpr int kFewestEpisodeFrames = 20;
constexpr int kMostEpisodes = 250;
constexpr int kRounds = 5;

struct Input {
    std::vector<std::string> names;
    SourceSettings source = {};
};

Size random_size(Random& random) {
    return {random_between(random, 16, 160), random_between(random, 16, 96)};
}

/// Writes the demo scene, at one size, as each kind of input.
class InputWriter {
public:
    InputWriter(std::string stem, Size size)
        : stem_(std::move(stem)), scene_({size.width, round_up(size.height, 2)}, {-size.width / 32, size.width / 12}) {}

    Input pair() const { return {{still("left.png", {0}), still("right.jpg", {1})}}; }

    Input packed(const std::string& ending, SourceSettings source = {}) const {
        source.layout = Layout::sbs;
        Sink sink(stem_ + ending, {}, {}, Device::cpu());
        for (int frame = 0; frame < 12; ++frame) {
            sink.write(side_by_side(view({0}, frame), view({1}, frame)), {frame, frame / 30.0, 1 / 30.0});
        }
        sink.finish();
        return {{stem_ + ending}, source};
    }

    Input array(Size grid) const {
        Input input{{}, with(&SourceSettings::cameras, true)};
        input.source.camera_grid = grid;
        for (int camera = 0; camera < int(grid.area()); ++camera) {
            const int column = camera % grid.width, row = camera / grid.width;
            input.names.push_back(still(fmt::format("camera{}.png", camera), {float(column), float(row)}));
        }
        return input;
    }

    Input picture_with_depth() const {
        Image<Disparity> disparity(scene_.size());
        scene_.draw_disparity(0, {0.5f}, disparity);
        Image<Rgb> depth(scene_.size());
        for (int y = 0; y < depth.height(); ++y) {
            for (int x = 0; x < depth.width(); ++x) {
                const auto level = std::uint8_t(100 + disparity(x, y) / 2);
                depth(x, y) = {level, level, level};
            }
        }
        write_still(stem_ + "depth.png", depth);
        return {{still("picture.png", {0.5f})}, with(&SourceSettings::depth_map, stem_ + "depth.png")};
    }

private:
    Image<Rgb> view(const Camera& camera, int frame = 0) const {
        Image<Rgb> pixels(scene_.size());
        scene_.draw(frame / 30.0, camera, pixels);
        return pixels;
    }

    std::string still(const std::string& ending, const Camera& camera) const {
        write_still(stem_ + ending, view(camera));
        return stem_ + ending;
    }

    std::string stem_;
    DemoScene scene_;
};

/// Every kind of input in turn, `sets` times over, and each of another size.
std::vector<Input> make_inputs(const ScratchFolder& folder, int sets) {
    Random random(0);
    std::vector<Input> inputs;
    const auto next = [&] { return InputWriter(folder / fmt::format("{}-", inputs.size()), random_size(random)); };
    for (int set = 0; set < sets; ++set) {
        inputs.push_back(next().pair());
        inputs.push_back(next().packed("film.mp4"));
        inputs.push_back(next().packed("%03d.png"));
        inputs.push_back(next().packed("fields.mkv", with(&SourceSettings::deinterlace, Deinterlace::on)));
        inputs.push_back(
            next().packed("vr180.mp4", with(&SourceSettings::projection, Projection::Kind::equirectangular)));
        inputs.push_back(next().array(set % 2 == 0 ? Size{4, 1} : Size{3, 2}));
        inputs.push_back(next().picture_with_depth());
    }
    inputs.push_back({{"demo"}});
    return inputs;
}

/// Changes a few settings to any of their values, but for what would make large pictures or a wrong call.
void change_settings(Settings& settings, Random& random, const Device& device) {
    Parameters parameters;
    settings.render.declare(parameters);
    settings.rig.declare(parameters);
    settings.stereo.declare(parameters);
    if (random() % 4 == 0) settings.apply(Preset(random() % 4));
    for (const Parameter& parameter : parameters.all()) {
        const bool chooses_code = parameter.kind == Parameter::Kind::choice;
        if (random() % (chooses_code ? 4 : 16) == 0) parameter.assign(random_value(parameter, random));
    }

    settings.rig.calibration.clear();
    settings.rig.camera_positions.clear();
    const auto nudge = [&] { return float(random_between(random, -10, 10)) / 20; };
    settings.render.head = random() % 4 == 0 ? Camera{nudge(), nudge(), nudge()} : Camera{};
    settings.stereo.sgm.p1 = std::min(settings.stereo.sgm.p1, settings.stereo.sgm.p2);
    settings.stereo.bp.iterations = std::min(settings.stereo.bp.iterations, 8);
    if (settings.render.renderer == RendererKind::cuda && !device.is_cuda())
        settings.render.renderer = RendererKind::gl;
    DisplaySettings& display = settings.render.display;
    display.size = display.size.empty() && display.kind != Display::lenticular ? Size{} : random_size(random);
    PanelOverrides& panel = display.overrides;
    panel.quilt_grid = {};
    panel.quilt_size = {random_between(random, 128, 256), random_between(random, 128, 256)};
    panel.view_aspect = panel.view_aspect == 0 ? 0 : std::clamp(panel.view_aspect, 0.5f, 2.0f);
    panel.lens_pitch = std::max(panel.lens_pitch, 1.0f);
}

struct Holdings {
    double heap_mib;
    double claimed_mib;  ///< What the program holds in buffers and textures.
    double card_mib;     ///< What the driver says is in use, by any process.
    int gl_objects;
};

Holdings measure_holdings(const Device& device) {
    device.synchronize();
    const auto heap = mallinfo2();
    return {to_mib(heap.uordblks + heap.hblkhd),
            to_mib(MemoryClaim::total(Memory::gpu) + MemoryClaim::total(Memory::host)),
            to_mib(device.info().memory - device.free_memory()), gl::live_objects()};
}

class Soak : public OnEachDevice {
protected:
    /// Returns its last frame. The number decides the source and every setting, so an episode needs the same memory
    /// each time that it is played.
    Pipeline::Input play_episode(PipelineRun& run, int number) const {
        SCOPED_TRACE(testing::Message() << "in episode " << number);
        Random random(number);
        Settings& settings = run.settings = {};
        const Input& input = inputs[number % inputs.size()];
        settings.source = input.source;
        settings.source.demo_size = random_size(random);
        settings.source.swap_eyes = random() % 8 == 0 && !input.source.cameras && input.source.depth_map.empty();
        // Seldom NVDEC, which takes a quarter of a second to set up and tear down.
        settings.source.decoder = random() % 4 == 0 ? Decoder::automatic : Decoder::software;
        const std::unique_ptr<Source> source = open_input(input.names, settings, device);

        Pipeline::Input frame;
        for (int index = 0; index < episode_frames; ++index) {
            if (random() % 4 == 0) change_settings(settings, random, device);
            if (random() % 16 == 0) source->seek(0);
            // Past its end a source holds its last picture. A copy is a new frame, and so is worked on in full.
            const Pipeline::Input next = source->next();
            frame = next ? next : std::make_shared<DecodedFrame>(*frame);
            const auto picture = run.process(frame);
            EXPECT_FALSE(picture->size().empty());
            if (random() % 8 == 0) picture->read(Image<Rgb>(picture->size()));
            if (random() % 8 == 0) picture->texture();
        }
        return frame;
    }

    ScratchFolder folder;
    std::vector<Input> inputs;
    int episode_frames = 0;
};
ON_EACH_DEVICE(Soak);

// Buffers grow to the largest need and stay. After the first round has met every need, nothing may grow any more.
TEST_P(Soak, HoldsNoMoreAfterTheFirstRound) {
    const char* asked = std::getenv("MIDVIEW_SOAK_FRAMES");
    const int frames = asked ? parse_integer(asked, {kRounds * kFewestEpisodeFrames, 1e9}) : 700;
    std::vector<int> episodes(std::min(frames / (kRounds * kFewestEpisodeFrames), kMostEpisodes));
    episode_frames = ceil_div(frames, kRounds * int(episodes.size()));
    std::iota(episodes.begin(), episodes.end(), 1);
    inputs = make_inputs(folder, std::clamp(int(episodes.size()) / 8, 1, 4));

    std::vector<Holdings> held;
    {
        PipelineRun run(device, {});
        Random order(0);
        for (int round = 0; round < kRounds && !HasFailure(); ++round) {
            std::shuffle(episodes.begin(), episodes.end(), order);
            for (const int episode : episodes) EXPECT_NO_THROW(play_episode(run, episode)) << "in " << episode;
            // A matcher or a painter takes its memory with it, so every round must end on the same ones.
            const Pipeline::Input frame = play_episode(run, 0);
            run.settings = {};
            run.settings.render.renderer = RendererKind::gl;
            run.process(frame);
            const Holdings& now = held.emplace_back(measure_holdings(device));
            notice("round {}: heap {:.1f} MiB, claimed {:.1f} MiB, card {:.0f} MiB, {} GL objects", round + 1,
                   now.heap_mib, now.claimed_mib, now.card_mib, now.gl_objects);
        }
    }
    const Holdings &first = held.front(), &last = held.back();
    EXPECT_LE(last.heap_mib, 1.1 * first.heap_mib + 4);
    EXPECT_LE(last.claimed_mib, 1.1 * first.claimed_mib);
    EXPECT_GT(first.gl_objects, 0);
    EXPECT_LE(last.gl_objects, first.gl_objects);
    EXPECT_EQ(MemoryClaim::total(Memory::gpu), 0);
    EXPECT_EQ(gl::live_objects(), 0);
}

}  // namespace
}  // namespace midview
