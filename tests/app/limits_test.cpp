// Checks the limits of docs/limits.md. The program must refuse each input early, in a process that has too little
// memory to do the work first.
#include <gmock/gmock.h>

#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

/// The side that forged headers claim. It exceeds the limit in any layout, yet gives fewer pixels than two eyes may
/// have, which is the harder case.
constexpr int kClaim = 11000;

#if defined(__SANITIZE_ADDRESS__)
constexpr bool kAddressSanitized = true;
#elif defined(__has_feature)
constexpr bool kAddressSanitized = __has_feature(address_sanitizer);
#else
constexpr bool kAddressSanitized = false;
#endif

std::string little_endian(unsigned value, int bytes) {
    return {reinterpret_cast<const char*>(&value), std::size_t(bytes)};
}

std::string big_endian(unsigned value, int bytes) {
    const std::string little = little_endian(value, bytes);
    return {little.rbegin(), little.rend()};
}

class StatedLimits : public testing::Test {
protected:
    StatedLimits() { write_still(folder / "a.png", smooth_picture({32, 32})); }

    /// Runs midview with about 110 MiB of memory and expects a refusal. The claimed picture would take 115 MiB even in
    /// grey.
    void expect_refusal(const std::string& arguments, int exit_code, const std::string& cause) const {
        // A sanitizer reserves terabytes, so there it is the size of one allocation that is capped.
        const char* cap =
            kAddressSanitized ? "export ASAN_OPTIONS=$ASAN_OPTIONS:max_allocation_size_mb=100" : "ulimit -d 112000";
        // The run gets one processor, because each thread's stack counts as memory.
        const Outcome outcome =
            run_shell(folder, fmt::format("{}; ulimit -t 10; taskset -c $(taskset -cp $$ | grep -oE '[0-9]+$') "
                                          "env CUDA_VISIBLE_DEVICES= \"$MIDVIEW\" {}",
                                          cap, arguments));
        EXPECT_EQ(outcome.exit_code, exit_code) << arguments;
        EXPECT_THAT(outcome.err, HasSubstr(cause)) << arguments;
    }

    void expect_too_large(const std::string& arguments) const {
        expect_refusal(arguments, 1, fmt::format("too large: {0}x{0}, where the limit is 8192x8192", kClaim));
    }

    /// Writes a small picture, and overwrites the bytes that lie `distance` after the first `mark` in its file.
    void forge(const std::string& name, const std::string& mark, int distance, const std::string& bytes) const {
        if (!std::filesystem::exists(folder / name)) write_still(folder / name, smooth_picture({32, 32}));
        std::string file = read_file(folder / name);
        write_file(folder / name, file.replace(file.find(mark) + distance, bytes.size(), bytes));
    }

    void forge_png(const std::string& name, int side = kClaim) const {
        forge(name, "IHDR", 4, big_endian(side, 4) + big_endian(side, 4));
    }

    void forge_bmp(const std::string& name, int side = kClaim) const {
        forge(name, "BM", 18, little_endian(side, 4) + little_endian(side, 4));
    }

    const ScratchFolder folder;
};

TEST_F(StatedLimits, AHugeClaimInAnyStillFormat) {
    const std::string little = little_endian(kClaim, 2), big = big_endian(kClaim, 2);
    forge_png("huge.png");
    forge_bmp("huge.bmp");
    forge("huge.jpg", "\xff\xc0", 5, big + big);
    forge("huge.webp", "\x9d\x01\x2a", 3, little + little);
    forge("huge.tif", "\0\1\3\0\1\0\0\0"s, 8, little);
    forge("huge.tif", "\1\1\3\0\1\0\0\0"s, 8, little);
    write_file(folder / "huge.ppm", fmt::format("P6 {0} {0} 255\nabc", kClaim));
    for (const char* extension : {"png", "bmp", "jpg", "webp", "tif", "ppm"}) {
        expect_too_large(fmt::format("render huge.{} -o out.png", extension));
    }
}

TEST_F(StatedLimits, AHugeClaimInTheSecondPictureOfAnMpo) {
    // The entries stand 26 bytes after the TIFF header, which is 10 into the file; the second picture is 1024 after it.
    write_still(folder / "first.jpg", plain_picture({8, 8}, {}));
    forge("second.jpg", "\xff\xc0", 5, big_endian(kClaim, 2) + big_endian(kClaim, 2));
    std::string file = "\xff\xd8\xff\xe2\0\x40MPF\0MM\0*\0\0\0\x08\0\1\xb0\2\0\7\0\0\0\x20\0\0\0\x1a\0\0\0\0"s;
    for (const int offset : {0, 1024})
        file += big_endian(0x020002, 4) + big_endian(0, 4) + big_endian(offset, 4) + big_endian(0, 4);
    file += read_file(folder / "first.jpg").substr(2);
    file.resize(10 + 1024);
    write_file(folder / "huge.mpo", file + read_file(folder / "second.jpg"));
    expect_too_large("render huge.mpo -o out.png");
}

TEST_F(StatedLimits, AHugeClaimInAVideo) {
    write_file(folder / "huge.y4m", fmt::format("YUV4MPEG2 W{0} H{0} F1:1\nFRAME\nabc", kClaim));
    expect_too_large("render huge.y4m -o out.mp4");
    expect_too_large("render - -o out.mp4 < <(cat huge.y4m)");
    SKIP_WITHOUT_FFMPEG();
    // The container tells the truth, and only the bitstream lies.
    shell(folder, "ffmpeg -i a.png -c:v libvpx huge.webm -c:v jpeg2000 huge.jp2");
    forge("huge.webm", "\x9d\x01\x2a", 3, little_endian(kClaim, 2) + little_endian(kClaim, 2));
    const std::string size = big_endian(kClaim, 4) + big_endian(kClaim, 4);
    forge("huge.jp2", "\xff\x51", 6, size + std::string(8, '\0') + size);
    expect_too_large("render huge.webm -o out.mp4");
    expect_too_large("render huge.jp2 -o out.mp4");
}

TEST_F(StatedLimits, AHugeClaimInADisparityMap) {
    forge_png("huge.png");
    write_file(folder / "huge.pfm", fmt::format("Pf\n{0} {0}\n-1\nabc", kClaim));
    for (const char* map : {"huge.png", "huge.pfm"})
        expect_too_large("render a.png a.png -o out.png --disparity "s + map);
}

TEST_F(StatedLimits, AHugeClaimInEveryCommand) {
    forge_png("huge.png");
    forge_bmp("huge.bmp");
    for (const char* call :
         {"disparity a.png {} -o out.pfm", "inspect {}", "stitch {} a.png -o out.png", "track {} a.png -o out.flo",
          "cut {} --box 1,1,9,9 --mask out.png", "deblur {} --psf disc:2 -o out.png",
          "calibrate {} a.png --board 9x6 --square 20 -o out.yml", "bench local --input {} a.png"}) {
        for (const char* name : {"huge.png", "huge.bmp"}) expect_too_large(fmt::format(fmt::runtime(call), name));
    }
}

TEST_F(StatedLimits, APointSpreadPictureHasASmallerLimit) {
    forge_png("wide.png", 8000);
    forge_bmp("wide.bmp", 8000);
    for (const char* name : {"wide.png", "wide.bmp"})
        expect_refusal("deblur a.png -o out.png --psf "s + name, 1, "513x513");
}

TEST_F(StatedLimits, CountsAndSizesInOptions) {
    const std::pair<const char*, const char*> cases[] = {{"--range 0:1024", "the most is 1024"},
                                                         {"--range 2040:2048", "to 2047"},
                                                         {"--views 129", "to 128"},
                                                         {"--display quilt --quilt-grid 13x10", "the most is 128"},
                                                         {"--demo-size 8193x64", "to 8192"},
                                                         {"--display-size 64x8193", "to 8192"},
                                                         {"--quilt-size 16385", "to 16384"},
                                                         {"--frames 1000000001:", "to 1000000000"}};
    for (const auto& [option, cause] : cases) expect_refusal("render demo -o out.png "s + option, 2, cause);
}

TEST_F(StatedLimits, SizesOfFiles) {
    shell(folder, "truncate -s 3G huge.txt huge.json huge.csv huge.png");  // The files are sparse.
    const std::string render = "render a.png a.png -o out.png --renderer cpu ";
    expect_refusal(render + "--config huge.txt", 1, "larger than 32 KiB");
    expect_refusal(render + "--config /dev/zero", 1, "larger than 32 KiB");
    expect_refusal(render + "--display quilt --panel huge.json", 1, "larger than 64 KiB");
    expect_refusal(render + "--calibration huge.txt", 1, "larger than 1 MiB");
    expect_refusal("render huge.png -o out.png", 1, "1100 MiB");
    expect_refusal("trace huge.json", 1, "1 GiB");
    expect_refusal("trace huge.csv", 1, "1 GiB");
}

}  // namespace
}  // namespace midview
