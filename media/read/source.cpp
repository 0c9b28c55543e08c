#include "media/read/source.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "media/read/frame_producer.hpp"

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kQueueLength = 4;
constexpr std::chrono::seconds kStallTime{1};
constexpr std::chrono::milliseconds kReopenInterval{500};

class QueuedSource : public Source {
public:
    QueuedSource(const std::vector<std::string>& inputs, const SourceSettings& settings, const Device& device,
                 const ArrangementGuesser& guess, const std::stop_token& cancel)
        : thread_([=, this](const std::stop_token& stop) { run(inputs, settings, device, guess, stop); }) {
        std::unique_lock lock(mutex_);
        wait_for_news(lock, cancel);
        if (queue_.empty()) std::rethrow_exception(failure_);
    }

    const SourceInfo& info() const override { return info_; }

    std::shared_ptr<const DecodedFrame> next() override {
        std::unique_lock lock(mutex_);
        wait_for_news(lock, {});
        return take();
    }

    std::shared_ptr<const DecodedFrame> poll() override {
        const std::lock_guard lock(mutex_);
        watched_live_ = info_.live;
        if (watched_live_) keep_newest();
        return take();
    }

    bool ended() const override {
        const std::lock_guard lock(mutex_);
        return drained_ && queue_.empty() && !failure_;
    }

    bool stalled() const override {
        const std::lock_guard lock(mutex_);
        return info_.live && !drained_ && queue_.empty() && Clock::now() - last_arrival_ > kStallTime;
    }

    std::int64_t dropped() const override {
        const std::lock_guard lock(mutex_);
        return dropped_;
    }

    void seek(std::int64_t frame) override {
        if (info_.live) return;
        const std::lock_guard lock(mutex_);
        seek_target_ = std::max<std::int64_t>(frame, 0);
        queue_.clear();
        drained_ = false;
        failure_ = nullptr;
        changed_.notify_all();
    }

private:
    // The consumer's side. The mutex is held.

    void wait_for_news(std::unique_lock<std::mutex>& lock, const std::stop_token& cancel) {
        // A signal handler cannot notify, so its flag is polled.
        do {
            if (cancel.stop_requested() || interrupted()) throw Interrupted();
        } while (!changed_.wait_for(lock, kCancelLatency, [&] { return !queue_.empty() || drained_; }));
    }

    std::shared_ptr<const DecodedFrame> take() {
        if (queue_.empty()) {
            if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
            return nullptr;
        }
        std::shared_ptr<const DecodedFrame> frame = std::move(queue_.front());
        queue_.pop_front();
        trace_counter("decoded frames waiting", double(queue_.size()));
        changed_.notify_all();
        return frame;
    }

    void keep_newest() {
        for (; queue_.size() > 1; queue_.pop_front(), ++dropped_) queue_[1]->starts_shot |= queue_[0]->starts_shot;
    }

    // The reading thread's side.

    void run(const std::vector<std::string>& inputs, const SourceSettings& settings, const Device& device,
             const ArrangementGuesser& guess, const std::stop_token& stop) {
        name_trace_track("decode");
        std::exception_ptr failure;
        try {
            FrameProducer producer(inputs, settings, device, guess, stop);
            std::shared_ptr<DecodedFrame> first = producer.produce();
            info_ = producer.info();
            if (!first) throw Error("{} ends before frame {}", info_.name, settings.frames.first);
            deliver(std::move(first), nullptr);
            while (await_room(stop)) produce_one(producer, stop);
        } catch (...) {
            failure = std::current_exception();
        }
        if (failure) deliver(nullptr, std::move(failure));
    }

    bool await_room(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop, [&] { return !drained_ && queue_.size() < kQueueLength; });
        sought_ = std::exchange(seek_target_, std::nullopt);
        return !stop.stop_requested();
    }

    void produce_one(FrameProducer& producer, const std::stop_token& stop) {
        std::shared_ptr<DecodedFrame> frame;
        std::exception_ptr failure;
        try {
            if (sought_) producer.seek(*sought_);
            frame = producer.produce();
        } catch (...) {
            failure = std::current_exception();
        }
        if (!frame && is_watched_live() && producer.may_return()) return deliver(await_return(producer, stop), nullptr);
        deliver(std::move(frame), std::move(failure));
    }

    bool is_watched_live() const {
        const std::lock_guard lock(mutex_);
        return watched_live_;
    }

    /// Null if the source is closed first.
    std::shared_ptr<DecodedFrame> await_return(FrameProducer& producer, const std::stop_token& stop) {
        const auto wanted = [&] { return !stop.stop_requested() && !interrupted(); };
        if (wanted()) warn("{} has stopped; waiting for it to return", info_.name);
        while (wanted()) {
            try {
                producer.reopen();
                if (std::shared_ptr<DecodedFrame> frame = producer.produce()) {
                    notice("{} is back", info_.name);
                    return frame;
                }
            } catch (const DeviceLost&) {
                throw;
            } catch (const Error&) {
                // Not there yet.
            }
            std::unique_lock lock(mutex_);
            changed_.wait_for(lock, stop, kReopenInterval, [] { return false; });
        }
        return nullptr;
    }

    /// A null frame is the end. This thread keeps no share in the failure, which the consumer then frees.
    void deliver(std::shared_ptr<DecodedFrame> frame, std::exception_ptr failure) {
        const std::lock_guard lock(mutex_);
        if (seek_target_) return;  // It belongs to the place before the seek.
        drained_ = !frame;
        failure_ = std::move(failure);
        if (frame) queue_.push_back(std::move(frame));
        if (watched_live_) keep_newest();
        last_arrival_ = Clock::now();
        changed_.notify_all();
    }

    SourceInfo info_;                     ///< Set before the first frame is delivered.
    std::optional<std::int64_t> sought_;  ///< The reading thread's own.

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<std::shared_ptr<DecodedFrame>> queue_;
    std::optional<std::int64_t> seek_target_;
    std::exception_ptr failure_;
    Clock::time_point last_arrival_;
    std::int64_t dropped_ = 0;
    bool drained_ = false;
    bool watched_live_ = false;

    std::jthread thread_;  ///< Last, so that it starts after the rest exists and stops before it is gone.
};

}  // namespace

std::unique_ptr<Source> open_source(const std::vector<std::string>& inputs, const SourceSettings& settings,
                                    const Device& device, const ArrangementGuesser& guess,
                                    const std::stop_token& cancel) {
    return std::make_unique<QueuedSource>(inputs, settings, device, guess, cancel);
}

}  // namespace midview
