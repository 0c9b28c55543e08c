#include <gmock/gmock.h>
#include <webp/demux.h>

#include <cstring>
#include <sstream>

#include "media/formats/still/codecs.hpp"
#include "media/write/animation/palette.hpp"
#include "media/write/sink.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr Size kSize{61, 47};

struct Animation {
    std::vector<Image<Rgb>> pictures;
    std::vector<int> milliseconds;  ///< How long each picture lasts.
    bool loops = false;
};

Animation read_webp(const std::string& bytes) {
    const WebPData data{as_bytes(bytes), bytes.size()};
    const auto decoder = own<WebPAnimDecoderDelete>(WebPAnimDecoderNew(&data, nullptr));
    WebPAnimInfo info;
    EXPECT_TRUE(WebPAnimDecoderGetInfo(decoder.get(), &info));
    Animation read{{}, {}, info.loop_count == 0};
    std::uint8_t* pixels = nullptr;
    for (int start = 0, end = 0; WebPAnimDecoderGetNext(decoder.get(), &pixels, &end); start = end) {
        read.milliseconds.push_back(end - start);
        read.pictures.push_back(make_image(kSize, [&](int x, int y) {
            const std::uint8_t* pixel = pixels + 4 * (y * kSize.width + x);
            return Rgb{pixel[0], pixel[1], pixel[2]};
        }));
    }
    return read;
}

class Animations : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override { SKIP_WITHOUT_FFMPEG(); }

    /// Writes one picture for each duration, in milliseconds.
    void write(const std::vector<int>& durations, SinkSettings settings = {}, bool finishes = true) const {
        settings.animate = true;
        Sink sink(folder / ("a" + GetParam()), settings, {}, Device::cpu());
        double time = 7;
        for (int index = 0; index < std::ssize(durations); time += durations[index++] / 1000.0) {
            sink.write(smooth_picture(kSize, index), {index, time, durations[index] / 1000.0});
        }
        if (finishes) sink.finish();
    }

    Animation read(const std::string& stem = "a") const {
        using namespace std::string_view_literals;
        const std::string name = stem + GetParam(), bytes = read_file(folder / name);
        if (GetParam() == ".webp") return read_webp(bytes);
        Animation read;
        read.loops = GetParam() == ".gif" ? bytes.find("NETSCAPE2.0\3\1\0\0"sv) != std::string::npos
                                          : Bytes{bytes}.number(bytes.find("acTL") + 8, 4) == 0;
        const std::string pixels =
            shell(folder, "ffmpeg -i " + name + " -fps_mode passthrough -pix_fmt rgb24 -f rawvideo -");
        std::istringstream durations(shell(folder, "ffprobe -show_entries packet=duration_time " + name));
        for (double seconds = 0; durations >> seconds;) {
            const std::size_t length = kSize.area() * sizeof(Rgb), start = read.pictures.size() * length;
            pixels.copy(reinterpret_cast<char*>(read.pictures.emplace_back(kSize).view().data), length, start);
            read.milliseconds.push_back(int(std::lround(1000 * seconds)));
        }
        return read;
    }

    const ScratchFolder folder;
};

TEST_P(Animations, LoopWithEachPictureAtItsTime) {
    write({50, 50, 200, 80});
    const Animation animation = read();
    EXPECT_TRUE(animation.loops);
    ASSERT_THAT(animation.milliseconds, ElementsAre(50, 50, 200, 80));
    for (int index = 0; index < 4; ++index)
        EXPECT_GT(psnr(animation.pictures[index], smooth_picture(kSize, index)), 28);
    EXPECT_THAT(folder.names(), ElementsAre("a" + GetParam()));
}

TEST_P(Animations, HoldNoPictureThatBrowsersWouldSlowDown) {
    write({10, 10, 10, 10, 10, 10});
    EXPECT_THAT(read().milliseconds, ElementsAre(20, 20, 20));
}

TEST_P(Animations, AreLosslessAtTheHighestQuality) {
    if (GetParam() == ".gif") GTEST_SKIP() << "GIF always has a palette";
    write({40, 40}, {.quality = 100});
    EXPECT_TRUE(same_pixels(read().pictures.at(1), smooth_picture(kSize, 1)));
}

TEST_P(Animations, AreKeptAsPartialFilesIfCutShort) {
    write({40, 40, 40}, {}, /*finishes=*/false);
    ASSERT_THAT(folder.names(), ElementsAre("a.partial" + GetParam()));
    EXPECT_EQ(read("a.partial").pictures.size(), 3u);
}

INSTANTIATE_TEST_SUITE_P(, Animations, testing::Values(".gif", ".apng", ".png", ".webp"),
                         [](const auto& tested) { return tested.param.substr(1); });

TEST(Palette, KeepsAFewColoursExactlyAndFindsTheClustersOfMany) {
    std::vector<Rgb> samples(100, {200, 10, 10});
    samples.push_back({0, 0, 255});
    EXPECT_THAT(choose_palette(samples, 2), UnorderedElementsAre(Rgb{200, 10, 10}, Rgb{0, 0, 255}));
    samples.push_back({0, 4, 255});
    EXPECT_THAT(choose_palette(samples, 2), UnorderedElementsAre(Rgb{200, 10, 10}, Rgb{0, 2, 255}));
}

TEST(Palette, DitheringKeepsTheMeanOfAColourBetweenTwoEntries) {
    const std::vector<Rgb> palette = {{100, 100, 100}, {255, 0, 0}, {132, 132, 132}};
    Ditherer ditherer(palette);
    Image<std::uint8_t> indices(Size{8, 8});
    for (const Grey level : {100, 108, 116, 124, 132}) {
        ditherer.dither(plain_picture(indices.size(), {level, level, level}), indices);
        int sum = 0;
        for (int index = 0; index < 64; ++index) sum += palette[indices(index % 8, index / 8)].g;
        EXPECT_EQ(sum, 64 * level);
    }
}

}  // namespace
}  // namespace midview
