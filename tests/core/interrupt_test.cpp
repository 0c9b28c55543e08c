#include "core/interrupt.hpp"

#include <gtest/gtest.h>

#include <unistd.h>

#include <csignal>
#include <cstdio>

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

void signal_and_exit(int number, bool ignored) {
    std::signal(number, ignored ? SIG_IGN : SIG_DFL);
    catch_interrupts();
    std::raise(number);
    _exit(interrupted() ? 3 : 0);
}

TEST(Interrupt, AHangUpOrAQuitAsksToStopUnlessItIsIgnored) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    for (const int number : {SIGHUP, SIGQUIT}) {
        EXPECT_EXIT(signal_and_exit(number, false), testing::ExitedWithCode(3), "");
        EXPECT_EXIT(signal_and_exit(number, true), testing::ExitedWithCode(0), "");
    }
}

void open_a_file_without_stderr_and_exit() {
    close(STDERR_FILENO);
    catch_interrupts();
    _exit(fileno(std::tmpfile()) > STDERR_FILENO ? 0 : 1);
}

TEST(Interrupt, NoFileTakesThePlaceOfAClosedStderr) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(open_a_file_without_stderr_and_exit(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace midview
