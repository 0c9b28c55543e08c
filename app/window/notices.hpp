// Messages that the window shows over the picture.
#pragma once

#include <chrono>
#include <deque>
#include <exception>
#include <string>

#include "core/error.hpp"

namespace midview {

class Notices {
public:
    struct Notice {
        std::string text;
        bool is_error = false;
        std::chrono::steady_clock::time_point expires;
    };

    /// These add a notice that fades, or an error that stays. Both also print it to stderr.
    void info(const std::string& text);
    void error(const std::string& text);
    /// Shows a warning that is already on stderr. It fades, but later than other notices.
    void repeat_warning(const std::string& text);

    /// Runs a step and returns whether it succeeded. A failure becomes an error notice, except for DeviceLost, which is
    /// rethrown.
    template <class Step>
    bool attempt(Step step) {
        try {
            step();
            return true;
        } catch (const DeviceLost&) {
            throw;
        } catch (const std::exception& failure) {
            error(failure.what());
            return false;
        }
    }

    /// Removes expired notices; errors stay until they are dismissed. Returns whether the list has changed since the
    /// last call.
    bool refresh();
    void dismiss_all();
    bool has_error() const;
    const std::deque<Notice>& all() const { return notices_; }

private:
    void add(Notice notice);

    std::deque<Notice> notices_;
    bool changed_ = false;
};

}  // namespace midview
