#include "app/window/notices.hpp"

#include <algorithm>
#include <utility>

#include "core/log.hpp"
#include "core/text.hpp"

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kNoticeLife{4};
constexpr std::chrono::seconds kWarningLife{15};
constexpr std::size_t kMaxNotices = 4;

}  // namespace

void Notices::info(const std::string& text) {
    log(Severity::notice, text);
    add({text, false, Clock::now() + kNoticeLife});
}

void Notices::error(const std::string& text) {
    log(Severity::error, text);
    add({text, true, Clock::time_point::max()});
}

void Notices::repeat_warning(const std::string& text) {
    add({text, false, Clock::now() + kWarningLife});
}

void Notices::add(Notice notice) {
    notice.text = printable(notice.text);
    std::erase_if(notices_, [&](const Notice& other) { return other.text == notice.text; });
    if (notices_.size() == kMaxNotices) notices_.pop_front();
    notices_.push_back(std::move(notice));
    changed_ = true;
}

bool Notices::refresh() {
    const bool expired = std::erase_if(notices_, [](const Notice& notice) { return notice.expires < Clock::now(); });
    return std::exchange(changed_, false) || expired;
}

bool Notices::has_error() const {
    return std::ranges::any_of(notices_, &Notice::is_error);
}

void Notices::dismiss_all() {
    notices_.clear();
    changed_ = true;
}

}  // namespace midview
