// Turns a shot's noisy measurements into a correction that seldom changes.
#pragma once

#include <algorithm>
#include <optional>

namespace midview {

/// `T{}` is no correction, and `blend(from, to, share)` mixes two.
template <class T>
class Steady {
public:
    /// The next measurement stands alone. Until it comes, the correction stays as it is.
    void start_shot() { count_ = 0; }

    /// `distance(a, b)` is 1 for the smallest flaw that is worth correcting.
    template <class Distance>
    void add(const T& measured, Distance distance) {
        const bool first = count_ == 0;
        count_ = std::min(count_ + 1, kMemory);
        mean_ = first ? measured : blend(mean_, measured, 1 / float(count_));

        const bool correcting = !first && correction_ != T{};
        if (distance(mean_, T{}) < (correcting ? kRelease : 1)) {
            correction_ = {};
        } else if (!correcting || distance(mean_, correction_) > kSlack) {
            correction_ = mean_;
        }
    }

    /// Empty until the shot has been measured.
    std::optional<T> mean() const { return count_ > 0 ? std::optional(mean_) : std::nullopt; }
    const T& correction() const { return correction_; }

private:
    static constexpr int kMemory = 4;
    static constexpr float kRelease = 0.6f;  ///< A flaw that is being corrected must shrink to this to be let go.
    static constexpr float kSlack = 0.25f;   ///< How far the correction may trail the mean.

    int count_ = 0;
    T mean_{};
    T correction_{};
};

}  // namespace midview
