#include "tests/support/clips.hpp"

#include <cmath>

#include "media/uploader.hpp"

namespace midview {

bool has_program(const std::string& name) {
    return run_program({"bash", "-c", "command -v \"$0\"", name}).exit_code == 0;
}

Outcome run_shell(const ScratchFolder& folder, const std::string& command) {
    const std::string preamble = R"(set -eo pipefail; cd "$0"; export MIDVIEW=$1
        ffmpeg() { command ffmpeg -v error -nostdin "$@"; }
        ffprobe() { command ffprobe -v error -of default=nw=1:nk=1 "$@"; }
    )";
    return run_program({"bash", "-c", preamble + command, folder / "", midview_program()});
}

std::string shell(const ScratchFolder& folder, const std::string& command) {
    const Outcome outcome = run_shell(folder, command);
    EXPECT_EQ(outcome.exit_code, 0) << command << "\n" << outcome.err;
    return outcome.out;
}

Image<Rgb> smooth_picture(Size size, int seed) {
    return make_image(size, [&](int x, int y) {
        const auto wave = [&](double across, double down) {
            return std::uint8_t(128 + 80 * std::sin(across * x + down * y + 1.7 * seed));
        };
        return Rgb{wave(0.09, 0.05), wave(0.11, 0.03), wave(0.06, -0.04)};
    });
}

Image<Rgb> plain_picture(Size size, Rgb colour) {
    return make_image(size, [&](int, int) { return colour; });
}

Image<Rgb> side_by_side(const Image<Rgb>& first, const Image<Rgb>& second) {
    return make_image({2 * first.width(), first.height()},
                      [&](int x, int y) { return x < first.width() ? first(x, y) : second(x - first.width(), y); });
}

RgbFrame to_rgb_frame(std::shared_ptr<const DecodedFrame> frame, const Device& device) {
    Uploader uploader(device);
    const Frame uploaded = uploader.upload(*frame);
    const StereoPair eyes = uploaded.pair();
    RgbFrame result{Image<Rgb>(frame->size), Image<Rgb>(frame->size), std::move(frame)};
    drop_alpha(to_host(device, eyes.left), result.left);
    drop_alpha(to_host(device, eyes.right), result.right);
    return result;
}

std::vector<RgbFrame> read_frames(const std::vector<std::string>& inputs, const SourceSettings& settings,
                                  const Device& device) {
    const std::unique_ptr<Source> source = open_source(inputs, settings, device);
    std::vector<RgbFrame> frames;
    while (auto frame = source->next()) frames.push_back(to_rgb_frame(std::move(frame), device));
    return frames;
}

SourceSettings with_layout(Layout layout) {
    SourceSettings settings;
    settings.layout = layout;
    return settings;
}

std::string failure_of(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& failure) {
        return failure.what();
    }
    return "";
}

}  // namespace midview
