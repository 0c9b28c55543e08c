// The implementation of an Engine: a pipeline that is fed from the caller's memory. It stays on one thread.
#pragma once

#include <memory>

#include "api/include/midview/midview.hpp"
#include "api/stage_timer.hpp"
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
    void submit_cameras(const InputImage* cameras, int count, int columns, Engine::Shot shot, double seconds);
    void submit_disparity(const InputDisparity& map, Engine::Eye eye);

    Size eye_size() const;
    void read_disparity(const DisparityImage& to, Engine::Eye eye);
    void read_confidence(const OutputImage& to, Engine::Eye eye);
    std::string rig_report();
    const Picture& picture();
    void read_view(const OutputImage& to);
    void read_occlusions(const OutputImage& to);

    void time_stages(bool on);
    std::string stage_times();

private:
    struct OnDevice;

    OnDevice& open();
    /// Returns the settings for the present frame.
    ResolvedSettings resolved();
    /// Returns the device's state, and throws if no frame has been submitted.
    OnDevice& with_frame() const;
    Frame analysed();
    void accept(DecodedFrame frame, Engine::Shot shot, double seconds);
    bool starts_shot(const DecodedFrame& frame, Engine::Shot shot);

    Settings settings_;
    PresetAnnouncer announcer_;
    std::unique_ptr<OnDevice> on_device_;
    std::optional<StageTimer> timer_;
};

}  // namespace midview
