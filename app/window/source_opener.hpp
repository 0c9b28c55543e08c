// Opens a source on another thread, since a stream or a camera may take seconds to give its first frame.
#pragma once

#include <future>
#include <thread>

#include "pipeline/pipeline.hpp"

namespace midview {

/// Destroying it cancels the attempt.
class SourceOpener {
public:
    SourceOpener(std::vector<std::string> inputs, const Settings& settings, const Device& device)
        : inputs_(std::move(inputs)) {
        std::packaged_task<std::unique_ptr<Source>(std::stop_token)> task(
            [this, settings, device](const std::stop_token& cancel) {
                return open_input(inputs_, settings, device.sibling(), cancel);
            });
        result_ = task.get_future();
        thread_ = std::jthread(std::move(task));
    }

    const std::vector<std::string>& inputs() const { return inputs_; }
    bool done() const { return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
    /// Once, when it is done. Throws if the source could not be opened.
    std::unique_ptr<Source> take() { return result_.get(); }

private:
    std::vector<std::string> inputs_;
    std::future<std::unique_ptr<Source>> result_;
    std::jthread thread_;
};

}  // namespace midview
