#include "media/read/source.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/clock.hpp"
#include "core/log.hpp"
#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"
#include "media/read/frame_producer.hpp"

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kQueueLength = 4;
constexpr std::size_t kMaxWarnings = 4;
constexpr std::chrono::seconds kStallTime{1};
constexpr std::chrono::milliseconds kReopenInterval{500};

class QueuedSource : public Source {
public:
    QueuedSource(const std::vector<std::string>& inputs, const SourceSettings& settings, const Device& device,
                 const ArrangementGuesser& guess, const std::stop_token& cancel)
        : thread_([=, this](const std::stop_token& stop) { run(inputs, settings, device, guess, stop); }) {
        std::unique_lock lock(mutex_);
        wait_for_frame_or_end(lock, cancel);
        if (queue_.empty()) std::rethrow_exception(failure_);
    }

    const SourceInfo& info() const override { return info_; }

    std::shared_ptr<const DecodedFrame> next() override {
        std::unique_lock lock(mutex_);
        const Clock::time_point asked = Clock::now();
        const bool is_late = queue_.empty() && !info_.live;  // A live source keeps its reader waiting by nature.
        wait_for_frame_or_end(lock, {});
        if (is_late) trace_counter(trace_name::kDecodeWait, milliseconds_since(asked));
        return take();
    }

    std::shared_ptr<const DecodedFrame> poll() override {
        const std::lock_guard lock(mutex_);
        polled_live_ = info_.live;
        if (polled_live_) keep_newest();
        return take();
    }

    bool ended() const override {
        const std::lock_guard lock(mutex_);
        return at_end_ && queue_.empty() && !failure_;
    }

    bool stalled() const override {
        const std::lock_guard lock(mutex_);
        return info_.live && !at_end_ && queue_.empty() && Clock::now() - last_arrival_ > kStallTime;
    }

    std::int64_t dropped() const override {
        const std::lock_guard lock(mutex_);
        return dropped_;
    }

    std::vector<std::string> take_warnings() override {
        const std::lock_guard lock(mutex_);
        return std::exchange(warnings_, {});
    }

    void seek(std::int64_t frame) override {
        if (info_.live) return;
        const std::lock_guard lock(mutex_);
        seek_target_ = std::max<std::int64_t>(frame, 0);
        queue_.clear();
        at_end_ = false;
        failure_ = nullptr;
        changed_.notify_all();
    }

private:
    // These functions require the mutex to be held.

    void wait_for_frame_or_end(std::unique_lock<std::mutex>& lock, const std::stop_token& cancel) {
        // A signal handler cannot notify a condition variable, so the wait polls the signal's flag.
        do {
            if (cancel.stop_requested() || interrupted()) throw Interrupted();
        } while (!changed_.wait_for(lock, kCancelLatency, [&] { return !queue_.empty() || at_end_; }));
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
        if (info_.download) return;
        for (; queue_.size() > 1; queue_.pop_front(), ++dropped_) queue_[1]->starts_shot |= queue_[0]->starts_shot;
    }

    // These functions run on the reading thread.

    void run(const std::vector<std::string>& inputs, const SourceSettings& settings, const Device& device,
             const ArrangementGuesser& guess, const std::stop_token& stop) {
        name_trace_track("decode");
        const LogRedirect redirect([this](Severity severity, std::string_view message) { note(severity, message); });
        std::exception_ptr failure;
        try {
            FrameProducer producer(inputs, settings, device, guess, stop);
            std::shared_ptr<DecodedFrame> first = producer.produce();
            info_ = producer.info();
            if (!first) throw Error("{} ends before frame {}", info_.name, settings.frames.first);
            deliver(std::move(first), nullptr);
            while (wait_for_space(stop)) produce_one(producer, stop);
        } catch (...) {
            failure = std::current_exception();
        }
        if (failure) deliver(nullptr, std::move(failure));
    }

    void note(Severity severity, std::string_view message) {
        log(severity, message);
        if (severity != Severity::warning) return;
        const std::lock_guard lock(mutex_);
        if (warnings_.size() == kMaxWarnings) warnings_.erase(warnings_.begin());
        warnings_.emplace_back(message);
    }

    bool wait_for_space(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop, [&] { return !at_end_ && queue_.size() < kQueueLength; });
        pending_seek_ = std::exchange(seek_target_, std::nullopt);
        return !stop.stop_requested();
    }

    void produce_one(FrameProducer& producer, const std::stop_token& stop) {
        std::shared_ptr<DecodedFrame> frame;
        std::exception_ptr failure;
        try {
            if (pending_seek_) producer.seek(*pending_seek_);
            frame = producer.produce();
        } catch (...) {
            failure = std::current_exception();
        }
        if (!frame && is_polled_live() && producer.can_reopen()) return deliver(reconnect(producer, stop), nullptr);
        deliver(std::move(frame), std::move(failure));
    }

    bool is_polled_live() const {
        const std::lock_guard lock(mutex_);
        return polled_live_;
    }

    /// Reopens a lost live source until it gives a frame. Returns null if the source is closed first.
    std::shared_ptr<DecodedFrame> reconnect(FrameProducer& producer, const std::stop_token& stop) {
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
                // The source is still absent, so the loop tries again.
            }
            std::unique_lock lock(mutex_);
            changed_.wait_for(lock, stop, kReopenInterval, [] { return false; });
        }
        return nullptr;
    }

    /// Queues a frame, or marks the end if `frame` is null. The failure is moved, so only the consumer frees it.
    void deliver(std::shared_ptr<DecodedFrame> frame, std::exception_ptr failure) {
        const std::lock_guard lock(mutex_);
        if (seek_target_) return;  // A seek has made this frame obsolete.
        at_end_ = !frame;
        failure_ = std::move(failure);
        if (frame) queue_.push_back(std::move(frame));
        if (polled_live_) keep_newest();
        last_arrival_ = Clock::now();
        changed_.notify_all();
    }

    SourceInfo info_;                           ///< It is written once, before the first frame is delivered.
    std::optional<std::int64_t> pending_seek_;  ///< Only the reading thread uses it.

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<std::shared_ptr<DecodedFrame>> queue_;
    std::optional<std::int64_t> seek_target_;
    std::exception_ptr failure_;
    std::vector<std::string> warnings_;
    Clock::time_point last_arrival_;
    std::int64_t dropped_ = 0;
    bool at_end_ = false;
    bool polled_live_ = false;

    std::jthread thread_;  ///< Declared last, so that it runs only while the other members exist.
};

}  // namespace

std::unique_ptr<Source> open_source(const std::vector<std::string>& inputs, const SourceSettings& settings,
                                    const Device& device, const ArrangementGuesser& guess,
                                    const std::stop_token& cancel) {
    return std::make_unique<QueuedSource>(inputs, settings, device, guess, cancel);
}

}  // namespace midview
