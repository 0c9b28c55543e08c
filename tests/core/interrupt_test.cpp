#include "core/interrupt.hpp"

#include <gtest/gtest.h>

#include <csignal>

namespace midview {
namespace {

void signal_twice_and_exit() {
    catch_interrupts();
    const bool before = interrupted();
    std::raise(SIGINT);
    std::raise(SIGTERM);
    _exit(!before && interrupted() ? 0 : 1);
}

TEST(Interrupt, TwoSignalsAtOnceOnlySetTheFlag) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(signal_twice_and_exit(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace midview
