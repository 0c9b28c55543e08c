#include <gtest/gtest.h>

#include "app/export/export_command.hpp"
#include "app/export/progress.hpp"
#include "core/error.hpp"

namespace midview {
namespace {

TEST(Folder, ALostDeviceStopsTheOtherPhotographs) {
    int tried = 0;
    const auto convert = [&](const Conversion&) {
        if (++tried == 1) throw Error("a bad photograph");
        throw DeviceLost("the card is gone");
    };
    EXPECT_THROW(convert_each(std::vector<Conversion>(4, {{"a.jpg"}, "a.png"}), "out", convert), DeviceLost);
    EXPECT_EQ(tried, 2);
}

TEST(Progress, TellsTheRateAndTheTimeLeft) {
    EXPECT_EQ(describe_progress(120, 300, 6, "frames"), "120 of 300 frames (40%), 20.0 a second, 0:09 left");
    EXPECT_EQ(describe_progress(10, 36710, 1, "frames"), "10 of 36710 frames (0%), 10.0 a second, 1:01:10 left");
}

TEST(Progress, PromisesNothingWithoutATrueTotal) {
    EXPECT_EQ(describe_progress(12, std::nullopt, 2, "frames"), "12 frames, 6.0 a second");
    EXPECT_EQ(describe_progress(12, 10, 2, "frames"), "12 frames, 6.0 a second");
}

}  // namespace
}  // namespace midview
