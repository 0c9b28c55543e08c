#include "core/progress.hpp"

#include <fmt/core.h>

#include <utility>

namespace midview {
namespace {

thread_local const ProgressListener::Receiver* thread_receiver = nullptr;

}  // namespace

void report_progress(const char* task, int done, int total) {
    if (thread_receiver) (*thread_receiver)(fmt::format("{}, {}%", task, 100 * done / total));
}

ProgressListener::ProgressListener(Receiver receiver)
    : receiver_(std::move(receiver)), earlier_(std::exchange(thread_receiver, &receiver_)) {}

ProgressListener::~ProgressListener() {
    thread_receiver = earlier_;
}

}  // namespace midview
