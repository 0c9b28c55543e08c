// The public face: hands each call to the engine's thread, and each failure back as an Exception.
#include <new>
#include <optional>

#include "api/call_thread.hpp"
#include "api/include/midview/midview.hpp"
#include "api/keys.hpp"
#include "api/session.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {
namespace {

/// For use in a handler.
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

ImageSize Engine::eye_size() const {
    Size size;
    state_->run([&](Session& session) { size = session.eye_size(); });
    return {size.width, size.height};
}

void Engine::read_disparity(const DisparityImage& to, Eye eye) {
    state_->run([&](Session& session) { session.read_disparity(to, eye); });
}

ImageSize Engine::view_size() {
    Size size;
    state_->run([&](Session& session) { size = session.picture().size(); });
    return {size.width, size.height};
}

void Engine::read_view(const OutputImage& to) {
    state_->run([&](Session& session) { session.read_view(to); });
}

}  // namespace v1
}  // namespace midview
