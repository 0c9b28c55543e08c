#include "app/export/folder.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"

namespace midview {
namespace {

TEST(Folder, ALostDeviceStopsTheOtherPhotographs) {
    int tried = 0;
    const auto convert = [&](const Conversion&) {
        if (++tried == 1) throw Error("a bad photograph");
        throw DeviceLost("the card is gone");
    };
    EXPECT_THROW(convert_each(std::vector<Conversion>(4), "out", convert), DeviceLost);
    EXPECT_EQ(tried, 2);
}

}  // namespace
}  // namespace midview
