#include "api/call_thread.hpp"

#include <csignal>
#include <utility>

namespace midview {
namespace {

/// Leaves the host's signals to the host's threads. A fault can only be handled where it happens.
void block_signals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

}  // namespace

CallThread::CallThread() : thread_([this] { serve(); }) {
    run(block_signals);
}

CallThread::~CallThread() {
    run([this] { closing_ = true; });
    thread_.join();
}

void CallThread::run(const std::function<void()>& call) {
    const std::lock_guard turn(turn_);
    std::unique_lock lock(mutex_);
    pending_ = &call;
    changed_.notify_one();
    changed_.wait(lock, [this] { return pending_ == nullptr; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void CallThread::serve() {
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

}  // namespace midview
