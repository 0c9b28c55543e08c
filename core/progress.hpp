// Progress within one picture, for stages that can take seconds on the CPU.
#pragma once

#include <functional>
#include <string>

namespace midview {

/// Tells this thread's listener, if it has one, that `done` of a task's `total` steps are complete. `task` is a phrase
/// such as "refining the depth". The listener may abandon the picture by throwing, so call this only between steps,
/// and not inside parallel_for().
void report_progress(const char* task, int done, int total);

/// While it lives, a ProgressListener receives the reports of its own thread, in place of any earlier listener.
class ProgressListener {
public:
    /// Takes a text such as "refining the depth, 40%".
    using Receiver = std::function<void(const std::string&)>;

    explicit ProgressListener(Receiver receiver);
    ProgressListener(const ProgressListener&) = delete;
    ProgressListener& operator=(const ProgressListener&) = delete;
    ~ProgressListener();

private:
    Receiver receiver_;
    const Receiver* earlier_;
};

}  // namespace midview
