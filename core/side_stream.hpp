// A second stream, for work that can run beside a device's own.
#pragma once

#include "core/device.hpp"

namespace midview {

/// Work that is short, or that ends in a tail of a few slow threads, leaves a card half idle, and gains from running
/// beside other work. On the CPU the work simply runs when it is given.
class SideStream {
public:
    explicit SideStream(const Device& main) : main_(main), side_(main.sibling()) {}

    /// Returns the side stream, on which later work waits for all that the main stream has queued so far.
    const Device& fork() {
        forked_.place(main_);
        forked_.hold(side_);
        return side_;
    }

    /// Makes later work on the main stream wait for all that the side stream has queued so far.
    void join() {
        joined_.place(side_);
        joined_.hold(main_);
    }

    /// Calls `side_work()`, which queues work on the side stream, and `main_work()` between a fork and a join. The join
    /// is made even if they throw, because the buffers that unwinding releases may still be in use on the side stream.
    template <class SideWork, class MainWork>
    void run_both(SideWork side_work, MainWork main_work) {
        fork();
        try {
            side_work();
            main_work();
        } catch (...) {
            join();
            throw;
        }
        join();
    }

    const Device& device() const { return side_; }

private:
    Device main_;
    Device side_;
    Fence forked_;
    Fence joined_;
};

}  // namespace midview
