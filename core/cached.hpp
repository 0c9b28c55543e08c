// The one mechanism that decides what a change makes stale: a result is kept with the key that it was made for.
#pragma once

#include <optional>
#include <utility>

namespace midview {

/// Remembers one value. Its key must hold everything that the value depends on: usually a stage's settings, and the
/// revisions of its input images. Values should be cheap to copy, as frames and shared images are.
template <class Key, class Value>
class Cached {
public:
    /// Returns the remembered value if it was made for `key`, and otherwise remembers and returns `make()`. The old
    /// value is released first, so that `make` can reuse its buffers and a `make` that throws is simply called again.
    template <class Make>
    Value get(const Key& key, Make make) {
        if (!entry_ || entry_->first != key) {
            clear();
            entry_.emplace(key, make());
        }
        return entry_->second;
    }

    /// Returns the remembered value, or a default one if there is none.
    Value last() const { return entry_ ? entry_->second : Value{}; }
    void clear() { entry_.reset(); }

private:
    std::optional<std::pair<Key, Value>> entry_;
};

}  // namespace midview
