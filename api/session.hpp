// The implementation of an Engine: a pipeline that is fed from the caller's memory. It stays on one thread.
#pragma once

#include <memory>

#include "api/include/midview/midview.hpp"
#include "pipeline/settings.hpp"
#include "render/picture.hpp"

namespace midview {

struct DecodedFrame;

class Session {
public:
    Session();
    ~Session();

    const Settings& settings() const { return settings_; }
    void adopt(const Settings& settings);

    const Device& device();

    void submit(const InputImage& left, const InputImage& right, Engine::Shot shot, double seconds);
    void submit_packed(const InputImage& both, Engine::Shot shot, double seconds);

    Size eye_size() const;
    void read_disparity(const DisparityImage& to, Engine::Eye eye);
    const Picture& picture();
    void read_view(const OutputImage& to);

private:
    struct OnDevice;

    OnDevice& open();
    /// Returns the settings for the present frame.
    ResolvedSettings resolved();
    /// Returns the device's state, and throws if no frame has been submitted.
    OnDevice& with_frame() const;
    void accept(DecodedFrame frame, Engine::Shot shot, double seconds);
    bool starts_shot(const DecodedFrame& frame, Engine::Shot shot);

    Settings settings_;
    PresetAnnouncer announcer_;
    std::unique_ptr<OnDevice> on_device_;
};

}  // namespace midview
