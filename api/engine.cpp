// Implements the public API: each call runs on the engine's thread, and each failure is converted to an Exception.
#include <condition_variable>
#include <csignal>
#include <exception>
#include <mutex>
#include <new>
#include <optional>
#include <thread>
#include <utility>

#include "api/include/midview/midview.hpp"
#include "api/session.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "pipeline/settings_file.hpp"

namespace midview {
namespace {

/// Blocks signals on this thread, so that the host's threads receive them. Faults stay unblocked, because only the
/// faulting thread can handle them.
void block_signals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

/// Runs calls on one dedicated thread, so that the CUDA device and GL context that they make current stay off the
/// caller's threads.
class CallThread {
public:
    CallThread() : thread_([this] { serve(); }) { run(block_signals); }
    CallThread(const CallThread&) = delete;
    CallThread& operator=(const CallThread&) = delete;
    ~CallThread() {
        run([this] { closing_ = true; });
        thread_.join();
    }

    /// Blocks until `call` has run, and rethrows what it threw. Concurrent callers are serialised.
    void run(const std::function<void()>& call) {
        const std::lock_guard caller_lock(caller_mutex_);
        std::unique_lock lock(mutex_);
        pending_ = &call;
        changed_.notify_one();
        changed_.wait(lock, [this] { return pending_ == nullptr; });
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    }

private:
    void serve() {
        std::unique_lock lock(mutex_);
        while (!closing_) {
            changed_.wait(lock, [this] { return pending_ != nullptr; });
            try {
                (*pending_)();
            } catch (...) {
                failure_ = std::current_exception();
            }
            pending_ = nullptr;
            changed_.notify_one();
        }
    }

    std::mutex caller_mutex_;
    std::mutex mutex_;
    std::condition_variable changed_;
    const std::function<void()>* pending_ = nullptr;
    std::exception_ptr failure_;
    bool closing_ = false;
    std::thread thread_;
};

/// Returns the parameter named `key`, bound to its field in `settings`.
Parameter find_parameter(Settings& settings, std::string_view key) {
    Parameters parameters;
    settings.declare(parameters);
    if (const Parameter* parameter = parameters.find(key)) return *parameter;
    throw UsageError("there is no setting \"{:.60}\"; the nearest is \"{}\"", key, nearest_name(key, parameters));
}

/// Returns a changed copy, so that a refused value changes nothing. A key that only concerns reading files and cameras
/// is refused, because it would have no effect.
Settings with_text(Settings settings, std::string_view key, std::string_view text) {
    SourceSettings allowed = settings.source;
    find_parameter(settings, key).assign(text);
    allowed.layout = settings.source.layout;
    allowed.projection = settings.source.projection;
    allowed.swap_eyes = settings.source.swap_eyes;
    if (settings.source != allowed) {
        throw UsageError("{} concerns reading files and cameras, which the library leaves to its caller", key);
    }
    return settings;
}

Settings with_number(Settings settings, std::string_view key, double number) {
    const bool is_switch = find_parameter(settings, key).kind == Parameter::Kind::flag;
    return with_text(settings, key, is_switch ? fmt::format("{}", number != 0) : fmt::format("{}", number));
}

/// Unlike with_text(), this accepts the keys for files and cameras, because the window saves every key.
Settings with_file(Settings settings, const std::string& path) {
    Parameters parameters;
    settings.declare(parameters);
    load_settings(path, parameters);
    return settings;
}

std::string text_of(Settings settings, std::string_view key) {
    return find_parameter(settings, key).text();
}

/// Converts the exception in flight to the public type. It must be called inside a catch block.
Exception translate_current_failure() {
    using Kind = Exception::Kind;
    try {
        throw;
    } catch (const UsageError& failure) {
        const std::string_view text = failure.what();
        return {Kind::invalid_call, std::string(text.substr(text.starts_with("--") ? 2 : 0))};  // A key has no dashes.
    } catch (const OutOfMemory& failure) {
        return {Kind::out_of_memory, failure.what()};
    } catch (const std::bad_alloc&) {
        return {Kind::out_of_memory, "out of host memory"};
    } catch (const DeviceLost& failure) {
        return {Kind::device_lost, failure.what()};
    } catch (const std::exception& failure) {
        return {Kind::failure, failure.what()};
    }
}

}  // namespace

/// The private half of an Engine: its thread, and the session that is only touched on that thread.
class EngineState {
public:
    ~EngineState() {
        thread_.run([this] {
            session_.reset();
            redirect_.reset();
        });
    }

    void run(const std::function<void(Session&)>& call) {
        try {
            thread_.run([&] { call(*session_); });
        } catch (const std::exception&) {
            throw translate_current_failure();
        }
    }

    void redirect_messages(Engine::MessageHandler handler) {
        using Level = Engine::MessageLevel;
        const auto receive = [handler = std::move(handler)](Severity severity, std::string_view text) {
            if (handler) handler(severity == Severity::notice ? Level::notice : Level::warning, text);
        };
        run([&](Session&) { redirect_.emplace(receive); });
    }

private:
    CallThread thread_;
    std::optional<LogRedirect> redirect_;
    std::optional<Session> session_{std::in_place};
};

inline namespace v1 {

const char* version() noexcept {
    return MIDVIEW_VERSION;
}

Exception::Exception(Kind kind, const std::string& text) : std::runtime_error(text), kind_(kind) {}
Exception::~Exception() = default;

Engine::Engine() try : state_(std::make_unique<EngineState>()) {
} catch (const std::exception&) {
    throw translate_current_failure();
}

Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

void Engine::set_message_handler(MessageHandler handler) {
    state_->redirect_messages(std::move(handler));
}

void Engine::set(std::string_view key, std::string_view value) {
    state_->run([&](Session& session) { session.adopt(with_text(session.settings(), key, value)); });
}

void Engine::set(std::string_view key, double value) {
    state_->run([&](Session& session) { session.adopt(with_number(session.settings(), key, value)); });
}

std::string Engine::get(std::string_view key) const {
    std::string value;
    state_->run([&](Session& session) { value = text_of(session.settings(), key); });
    return value;
}

void Engine::load_settings(const std::string& path) {
    state_->run([&](Session& session) { session.adopt(with_file(session.settings(), path)); });
}

int Engine::cuda_device() {
    int index = -1;
    state_->run([&](Session& session) { index = session.device().info().index; });
    return index;
}

void Engine::submit(const InputImage& left, const InputImage& right, Shot shot, double seconds) {
    state_->run([&](Session& session) { session.submit(left, right, shot, seconds); });
}

void Engine::submit_packed(const InputImage& both, Shot shot, double seconds) {
    state_->run([&](Session& session) { session.submit_packed(both, shot, seconds); });
}

void Engine::submit_cameras(const InputImage* cameras, int count, int columns, Shot shot, double seconds) {
    state_->run([&](Session& session) { session.submit_cameras(cameras, count, columns, shot, seconds); });
}

void Engine::submit_disparity(const InputDisparity& map, Eye eye) {
    state_->run([&](Session& session) { session.submit_disparity(map, eye); });
}

ImageSize Engine::eye_size() const {
    Size size;
    state_->run([&](Session& session) { size = session.eye_size(); });
    return {size.width, size.height};
}

void Engine::read_disparity(const DisparityImage& to, Eye eye) {
    state_->run([&](Session& session) { session.read_disparity(to, eye); });
}

void Engine::read_confidence(const OutputImage& to, Eye eye) {
    state_->run([&](Session& session) { session.read_confidence(to, eye); });
}

std::string Engine::rig_report() {
    std::string json;
    state_->run([&](Session& session) { json = session.rig_report(); });
    return json;
}

ImageSize Engine::view_size() {
    Size size;
    state_->run([&](Session& session) { size = session.picture().size(); });
    return {size.width, size.height};
}

void Engine::read_view(const OutputImage& to) {
    state_->run([&](Session& session) { session.read_view(to); });
}

void Engine::read_occlusions(const OutputImage& to) {
    state_->run([&](Session& session) { session.read_occlusions(to); });
}

void Engine::time_stages(bool on) {
    state_->run([&](Session& session) { session.time_stages(on); });
}

std::string Engine::stage_times() {
    std::string json;
    state_->run([&](Session& session) { json = session.stage_times(); });
    return json;
}

}  // namespace v1
}  // namespace midview
