// Works on both eyes at once. Many stages are short, or end in a tail of a few slow pixels, and leave a card half idle.
#pragma once

#include "core/stereo.hpp"

namespace midview {

class EyeStreams {
public:
    explicit EyeStreams(const Device& device) : left_(device), right_(device.sibling()) {}

    /// Calls `work(device, side)` for each side. Both follow what was queued before, and precede what is queued after.
    template <class Work>
    void for_both(Work work) {
        forked_.place(left_);
        forked_.hold(right_);
        work(left_, Side::left);
        work(right_, Side::right);
        joined_.place(right_);
        joined_.hold(left_);
    }

private:
    Device left_;
    Device right_;
    Fence forked_;
    Fence joined_;
};

}  // namespace midview
