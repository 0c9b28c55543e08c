// Opens a source on another thread, since a stream or a camera may take seconds to give its first frame.
#pragma once

#include <future>
#include <thread>

#include "pipeline/pipeline.hpp"

namespace midview {

/// Destroying it cancels the attempt.
class SourceOpener {
public:
    struct Result {
        Device device;  ///< The frames may lie in its memory. Another thread must use a sibling of it.
        std::unique_ptr<Source> source;
    };

    /// Without a device it opens the one that the settings ask for.
    SourceOpener(std::vector<std::string> inputs, const Settings& settings, const std::optional<Device>& device)
        : inputs_(std::move(inputs)) {
        std::packaged_task<Result(std::stop_token)> task([this, settings, device](const std::stop_token& cancel) {
            const Device own = device ? device->sibling() : open_device(settings.backend);
            return Result{own, open_input(inputs_, settings, own, cancel)};
        });
        result_ = task.get_future();
        thread_ = std::jthread(std::move(task));
    }

    const std::vector<std::string>& inputs() const { return inputs_; }
    bool done() const { return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
    /// Once, when it is done. Throws if the device or the source could not be opened.
    Result take() { return result_.get(); }

private:
    std::vector<std::string> inputs_;
    std::future<Result> result_;
    std::jthread thread_;
};

}  // namespace midview
