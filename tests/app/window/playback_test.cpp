#include "app/window/playback.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace midview {
namespace {

using Pace = Playback::Pace;
using testing::ElementsAre;

/// A source of ten frames a second that decodes instantly. A shot starts at frame `cut`, and frame `damaged` throws.
class FakeSource final : public Source {
public:
    FakeSource(int count, int cut, int damaged, bool download = false) : cut_(cut), damaged_(damaged) {
        info_.frame_count = count;
        info_.live = info_.download = download;
    }

    const SourceInfo& info() const override { return info_; }
    std::shared_ptr<const DecodedFrame> next() override { return poll(); }
    std::shared_ptr<const DecodedFrame> poll() override {
        if (ended()) return nullptr;
        if (next_ == damaged_) throw Error("damaged");
        auto frame = std::make_shared<DecodedFrame>();
        frame->index = next_++;
        frame->time = double(frame->index) / 10;
        frame->duration = 0.1;
        frame->starts_shot = std::exchange(sought_, false) || frame->index == cut_;
        return frame;
    }
    bool ended() const override { return next_ >= *info_.frame_count; }
    bool stalled() const override { return false; }
    std::int64_t dropped() const override { return 0; }
    void seek(std::int64_t frame) override {
        next_ = frame;
        sought_ = true;
    }

private:
    SourceInfo info_;
    int cut_;
    int damaged_;
    std::int64_t next_ = 0;
    bool sought_ = true;
};

Playback playback_of(int count, int cut = -1, int damaged = -1) {
    return {std::make_unique<FakeSource>(count, cut, damaged), {}};
}

std::vector<int> shown_at(Playback& playback, std::initializer_list<double> times, Pace pace = Pace::real_time) {
    std::vector<int> shown;
    for (const double now : times) {
        playback.update(now, pace);
        shown.push_back(int(playback.frame()->index));
    }
    return shown;
}

TEST(Playback, KeepsTheSourcesRate) {
    Playback playback = playback_of(10);
    EXPECT_THAT(shown_at(playback, {5, 5.05, 5.1, 5.15, 5.2}), ElementsAre(0, 0, 1, 1, 2));
    EXPECT_NEAR(playback.seconds_until_due(5.22), 0.08, 1e-9);
    EXPECT_EQ(playback.dropped(), 0);
}

TEST(Playback, DropsLateFramesButNeverTheFirstOfAShot) {
    Playback playback = playback_of(10, 4);
    EXPECT_THAT(shown_at(playback, {0, 0.3, 0.6, 0.6}), ElementsAre(0, 3, 4, 6));
    EXPECT_EQ(playback.dropped(), 3);
}

TEST(Playback, ADownloadKeepsItsRateAndStopsAtItsEnd) {
    Playback playback(std::make_unique<FakeSource>(3, -1, -1, true), {});
    EXPECT_THAT(shown_at(playback, {5, 5.05, 5.1, 5.15, 5.2, 5.3}), ElementsAre(0, 0, 1, 1, 2, 2));
    EXPECT_FALSE(playback.playing);
}

TEST(Playback, OtherPacesDropNothing) {
    Playback late = playback_of(10);
    EXPECT_THAT(shown_at(late, {0, 0, 2, 4}, Pace::every_frame), ElementsAre(0, 0, 1, 2));
    Playback hurried = playback_of(3);
    EXPECT_THAT(shown_at(hurried, {0, 0, 0, 0}, Pace::unpaced), ElementsAre(0, 1, 2, 0));
}

TEST(Playback, APauseCostsNoFramesAndNeedsNoWaking) {
    Playback playback = playback_of(10);
    shown_at(playback, {0, 0.1});
    playback.toggle_pause();
    EXPECT_THAT(shown_at(playback, {9}), ElementsAre(1));
    EXPECT_TRUE(std::isinf(playback.seconds_until_due(9)));
    playback.toggle_pause();
    EXPECT_THAT(shown_at(playback, {20, 20.1}), ElementsAre(1, 2));
}

TEST(Playback, LoopsOrStopsAtTheEnd) {
    Playback playback = playback_of(2);
    EXPECT_THAT(shown_at(playback, {0, 0.1, 0.15, 0.2, 0.2}), ElementsAre(0, 1, 1, 1, 0));
    playback.loop = false;
    EXPECT_THAT(shown_at(playback, {0.3, 0.4, 0.5}), ElementsAre(1, 1, 1));
    EXPECT_FALSE(playback.playing);
    playback.toggle_pause();
    EXPECT_THAT(shown_at(playback, {1}), ElementsAre(0));
}

TEST(Playback, StepsAndSeeksWithinTheSource) {
    Playback playback = playback_of(10);
    shown_at(playback, {0});
    playback.step(1);
    EXPECT_THAT(shown_at(playback, {0, 5}), ElementsAre(1, 1));
    EXPECT_FALSE(playback.frame()->starts_shot);
    playback.seek(99);
    EXPECT_THAT(shown_at(playback, {6}), ElementsAre(9));
    playback.step(1);
    EXPECT_THAT(shown_at(playback, {6}), ElementsAre(9));
    playback.step(-1);
    EXPECT_THAT(shown_at(playback, {6}), ElementsAre(8));
}

TEST(Playback, KeepsItsFrameOnceClosed) {
    Playback playback(std::make_unique<FakeSource>(10, -1, -1), {});
    playback.update(0, Pace::real_time);
    playback.playing = false;
    playback.close();
    playback.seek(5);
    playback.update(1, Pace::real_time);
    EXPECT_EQ(playback.index(), 0);
    EXPECT_EQ(playback.info().frame_count, 10);
}

TEST(Playback, PausesOnTheLastGoodFrameWhenTheSourceFails) {
    Playback playback = playback_of(10, -1, 2);
    shown_at(playback, {0});
    EXPECT_THROW(playback.update(0.1, Pace::real_time), Error);
    EXPECT_FALSE(playback.playing);
    EXPECT_THAT(shown_at(playback, {1}), ElementsAre(1));
}

}  // namespace
}  // namespace midview
