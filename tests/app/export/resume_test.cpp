#include <gmock/gmock.h>

#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Resume : public testing::Test {
protected:
    void SetUp() override {
        SKIP_WITHOUT_FFMPEG();
        // The film drops from 30 to 15 frames a second, and has 45 frames.
        shell(
            folder,
            R"sh("$MIDVIEW" render demo --demo-size 128x96 --backend cpu --preset fast --display sbs --frames 0:60 -o plain.mkv
            printf '1\n00:00:00,200 --> 00:00:01,800\nWords\n' > words.srt
            ffmpeg -i plain.mkv -f lavfi -i sine=440:d=2:r=48000 -i words.srt -vf "select='lt(n,30)+not(mod(n,2))'" \
                -fps_mode vfr -c:a aac -c:s mov_text in.mp4)sh");
    }

    static std::string render(const std::string& arguments) {
        return "\"$MIDVIEW\" render --preset balanced --backend cpu --layout sbs " + arguments;
    }

    /// Leaves a partial film by limiting the size of files to a share of the whole film's.
    void interrupt(const std::string& arguments, const std::string& whole, double share) const {
        const auto blocks = int(share * double(std::filesystem::file_size(folder / whole)) / 1024);
        ASSERT_EQ(run_shell(folder, fmt::format("ulimit -f {}; {}", blocks, render(arguments))).exit_code, 1);
    }

    std::string checksums(const std::string& name, const std::string& streams) const {
        return shell(folder, fmt::format("ffmpeg -xerror -i {} {} -f framecrc - | grep -v '^#'", name, streams));
    }

    const ScratchFolder folder;
};

TEST_F(Resume, AFilmEqualsAnUninterruptedOne) {
    const std::pair<std::string, std::string> cases[] = {{"mp4", "--encoder-options qp=0"},
                                                         {"ts", "--encoder-options qp=0"},
                                                         {"mkv", "--codec ffv1 --frames 3:40"},
                                                         {"webm", "--encoder-options lossless=1,crf=0"}};
    for (const auto& [extension, options] : cases) {
        SCOPED_TRACE(extension);
        const std::string call = "in.mp4 --display sbs " + options + " -o ", whole = "whole." + extension,
                          out = "a." + extension;
        shell(folder, render(call + whole));
        interrupt(call + out, whole, 0.5);
        interrupt(call + out + " --resume", whole, 0.8);
        EXPECT_THAT(folder.names(), Not(Contains("a-2.partial." + extension)));
        const Outcome outcome = run_shell(folder, render(call + out + " --resume"));
        EXPECT_THAT(outcome.err, HasSubstr("resuming " + out + " at frame"));
        EXPECT_THAT(folder.names(), Not(Contains("a.partial." + extension)));
        for (const char* streams :
             {"-map 0:v -fps_mode passthrough -enc_time_base -1", "-map 0:a -map '0:s?' -c:s ass"}) {
            EXPECT_EQ(checksums(out, streams), checksums(whole, streams));
        }
    }
}

TEST_F(Resume, ReorderedPicturesKeepTheirTimes) {
    const std::pair<std::string, std::string> cases[] = {
        {"mp4", "h264"}, {"mkv", "h264"}, {"ts", "hevc"}, {"mov", "hevc"}, {"mkv", "av1"}};
    const std::string times = "ffprobe -select_streams v -show_entries frame=pts_time ";
    for (const auto& [extension, codec] : cases) {
        SCOPED_TRACE(extension + " " + codec);
        const std::string call = "in.mp4 --preset fast --quality 100 --codec " + codec + " -o ";
        const std::string whole = "whole." + extension, out = "a." + extension;
        shell(folder, render(call + whole) + "; " + render(call + "a.partial." + extension + " --frames 0:32"));
        EXPECT_THAT(run_shell(folder, render(call + out + " --resume")).err,
                    testing::ContainsRegex("at frame [23][0-9]"));
        EXPECT_EQ(shell(folder, times + out + " | grep -E '^[0-9]+\\.'"),
                  shell(folder, times + whole + " | grep -E '^[0-9]+\\.'"));
        const std::vector<RgbFrame> pairs = read_frames({folder / whole, folder / out});
        ASSERT_EQ(pairs.size(), 45u);
        for (const RgbFrame& pair : pairs) EXPECT_GT(psnr(pair.left, pair.right), 33) << pair.frame->index;
    }
}

TEST_F(Resume, AnotherExportsFilmIsRefusedByNameAndKept) {
    shell(folder, render("in.mp4 --frames 0:10 -o a.partial.mkv") + "; cp in.mp4 b.partial.mp4; echo > c.partial.mp4");
    const std::string before = read_file(folder / "a.partial.mkv");
    const std::pair<const char*, const char*> cases[] = {
        {"plain.mkv -o a.mkv", "a.partial.mkv: it was made from another input"},
        {"in.mp4 --position 0.2 -o a.mkv", "a.partial.mkv: it was made with other settings"},
        {"in.mp4 --quality 50 -o a.mkv", "a.partial.mkv: it was made with other settings"},
        {"in.mp4 --frames 1: -o a.mkv", "a.partial.mkv: it was made with other settings"},
        {"in.mp4 --frames 0:3 -o a.mkv", "a.partial.mkv: it goes on past"},
        {"in.mp4 -o b.mp4", "b.partial.mp4: it does not say"},
        {"in.mp4 -o c.mp4", "c.partial.mp4"},
        {"- -o a.mkv < <(cat plain.mkv)", "cannot be read a second time"}};
    for (const auto& [arguments, cause] : cases) {
        const Outcome outcome = run_shell(folder, render(std::string("--resume ") + arguments));
        EXPECT_NE(outcome.exit_code, 0) << arguments;
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
    EXPECT_EQ(read_file(folder / "a.partial.mkv"), before);
    EXPECT_THAT(folder.names(), Not(Contains("a.mkv")));
    EXPECT_THAT(run_shell(folder, "mv in.mp4 moved.mp4; " + render("moved.mp4 --resume -o a.mkv")).err,
                HasSubstr("resuming"));
}

TEST_F(Resume, ASequenceGoesOnAndReplacesOlderFiles) {
    // A folder in the place of a file stops the export there. The files after it are left by other settings.
    shell(folder, "mkdir whole out; " + render("in.mp4 -o whole/%02d.png; ") +
                      render("in.mp4 --preset fast --position 0 -o out/%02d.png; touch -d yesterday out/*; rm "
                             "out/20.png; mkdir out/20.png"));
    EXPECT_EQ(run_shell(folder, render("in.mp4 -o out/%02d.png")).exit_code, 1);
    shell(folder, "rmdir out/20.png; cp -p out/44.png out/20.png");
    EXPECT_THAT(run_shell(folder, render("in.mp4 --position 0.2 --resume -o out/%02d.png")).err,
                AllOf(HasSubstr("out/00.partial.txt"), HasSubstr("other settings")));
    EXPECT_THAT(run_shell(folder, render("in.mp4 --resume -o out/%02d.png")).err, HasSubstr("at frame 19"));
    shell(folder, "diff -r whole out");
}

}  // namespace
}  // namespace midview
