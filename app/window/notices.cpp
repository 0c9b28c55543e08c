#include "app/window/notices.hpp"

#include <algorithm>
#include <utility>

#include "core/log.hpp"
#include "core/text.hpp"

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kNoticeLife{4};
constexpr std::size_t kMaxNotices = 4;

}  // namespace

void Notices::add(const std::string& message, bool is_error) {
    log(is_error ? Severity::error : Severity::notice, message);
    std::string text = printable(message);
    std::erase_if(notices_, [&](const Notice& notice) { return notice.text == text; });
    if (notices_.size() == kMaxNotices) notices_.pop_front();
    notices_.push_back({std::move(text), is_error, is_error ? Clock::time_point::max() : Clock::now() + kNoticeLife});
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
