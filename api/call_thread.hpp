// A thread that runs calls for others, so that what they make current (a CUDA device, a GL context) stays on it.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace midview {

class CallThread {
public:
    CallThread();
    CallThread(const CallThread&) = delete;
    CallThread& operator=(const CallThread&) = delete;
    ~CallThread();

    /// Returns when the call is done, or throws what it threw. Callers take turns.
    void run(const std::function<void()>& call);

private:
    void serve();

    std::mutex turn_;
    std::mutex mutex_;
    std::condition_variable changed_;
    const std::function<void()>* pending_ = nullptr;
    std::exception_ptr failure_;
    bool closing_ = false;
    std::thread thread_;
};

}  // namespace midview
