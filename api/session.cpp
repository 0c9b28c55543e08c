#include "api/session.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/exchange.hpp"
#include "core/error.hpp"
#include "media/formats/packing.hpp"
#include "media/read/cut_detector.hpp"
#include "pipeline/pipeline.hpp"
#include "rig/report/report_json.hpp"
#include "rig/sphere/flat_window.hpp"

namespace midview {
namespace {

void require_eye_size(Size size) {
    if (!size.empty() && size.width <= kMaxEyeSide && size.height <= kMaxEyeSide) return;
    throw UsageError("an eye is {0}x{1}, and must be from 1x1 to {2}x{2}", size.width, size.height, kMaxEyeSide);
}

Size grid_of(const DecodedFrame& frame) {
    return frame.array ? frame.array->grid : Size{};
}

Side side_of(Engine::Eye eye) {
    return eye == Engine::Eye::left ? Side::left : Side::right;
}

DecodedFrame split_raster(const Raster& raster, Layout layout) {
    return split({.raster = raster, .upright = {raster.size}}, layout);
}

}  // namespace

/// The state that a change of back end discards.
struct Session::OnDevice {
    explicit OnDevice(const Device& device) : exchange(device), cuts(device), pipeline(device) {}

    Exchange exchange;
    CutDetector cuts;
    Pipeline pipeline;

    Pipeline::Input frame;
    bool frame_processed = false;
    bool frame_seen_by_cuts = false;
    std::shared_ptr<const Picture> picture;  ///< This frame's picture with the present settings, once drawn.
};

Session::Session() = default;
Session::~Session() = default;

void Session::adopt(const Settings& settings) {
    if (settings == settings_) return;
    if (settings.backend != settings_.backend) on_device_.reset();
    settings_ = settings;
    if (on_device_) on_device_->picture = nullptr;
}

Session::OnDevice& Session::open() {
    if (!on_device_) {
        const Device device = open_device(settings_.backend);
        resolve(settings_);  // Contradictory settings are refused before a frame is taken.
        on_device_ = std::make_unique<OnDevice>(device);
    }
    return *on_device_;
}

const Device& Session::device() {
    return open().pipeline.device();
}

void Session::submit(const InputImage& left, const InputImage& right, Engine::Shot shot, double seconds) {
    if (left.width != right.width || left.height != right.height) {
        throw UsageError("the eyes differ in size: {}x{} and {}x{}", left.width, left.height, right.width,
                         right.height);
    }
    require_eye_size({left.width, left.height});
    Exchange& exchange = open().exchange;
    accept({exchange.take(left), exchange.take(right)}, shot, seconds);
}

void Session::submit_packed(const InputImage& both, Engine::Shot shot, double seconds) {
    const Layout layout = settings_.source.layout;
    if (layout == Layout::automatic || layout == Layout::frames) {
        throw UsageError("a packed image needs \"layout\" set to sbs, half-sbs, tb, half-tb, rows or columns");
    }
    if (std::min(both.width, both.height) < 2 || std::max(both.width, both.height) > 2 * kMaxEyeSide) {
        throw UsageError("a packed image is {}x{}, and a side must be from 2 to {}", both.width, both.height,
                         2 * kMaxEyeSide);
    }
    // The shape alone is split first, so that too large an eye is refused before any memory is taken.
    Raster shape;
    shape.size = {both.width, both.height};
    require_eye_size(split_raster(shape, layout).size);
    accept(split_raster(open().exchange.take(both), layout), shot, seconds);
}

void Session::submit_cameras(const InputImage* cameras, int count, int columns, Engine::Shot shot, double seconds) {
    if (count < kFewestCameras || count > kMostCameras || !cameras) {
        throw UsageError("an array has {} to {} cameras, and this one has {}", kFewestCameras, kMostCameras,
                         cameras ? count : 0);
    }
    if (columns == 0) columns = count;
    if (columns < 2 || count % columns != 0) {
        throw UsageError("{} cameras do not fill rows of {}; a row needs two or more", count, columns);
    }
    const Size size{cameras[0].width, cameras[0].height};
    require_eye_size(size);
    ArrayViews array{{columns, count / columns}, {}, {}};
    for (int place = 0; place < count; ++place) {
        const int column = place % columns;
        const int index = settings_.source.swap_eyes ? place - column + columns - 1 - column : place;
        const InputImage& camera = cameras[index];
        if (Size{camera.width, camera.height} != size) {
            throw UsageError("camera {} is {}x{}, but camera 0 is {}x{}", index, camera.width, camera.height,
                             size.width, size.height);
        }
        array.views.push_back({open().exchange.take(camera), {size}});
        array.names.push_back(fmt::format("camera {}", index));
    }
    DecodedFrame frame(array.views[0].raster, array.views[1].raster);
    frame.array = std::move(array);
    accept(std::move(frame), shot, seconds);
}

void Session::submit_disparity(const InputDisparity& map, Engine::Eye eye) {
    OnDevice& state = with_frame();
    DecodedFrame frame = *state.frame;
    if (frame.array) throw UsageError("a disparity map goes with a pair of eyes, not with many cameras");
    if (state.frame_processed) throw UsageError("a result has been read; submit the frame again before its maps");
    if (eye == Engine::Eye::right && !frame.left_disparity) throw UsageError("submit the left eye's map first");
    if (Size{map.width, map.height} != frame.size) {
        throw UsageError("the map is {}x{}, but an eye is {}x{}", map.width, map.height, frame.size.width,
                         frame.size.height);
    }
    (eye == Engine::Eye::left ? frame.left_disparity : frame.right_disparity) =
        std::make_shared<const Image<Disparity>>(state.exchange.take(map));
    state.frame = std::make_shared<const DecodedFrame>(std::move(frame));
}

void Session::accept(DecodedFrame frame, Engine::Shot shot, double seconds) {
    if (!std::isfinite(seconds)) throw UsageError("a frame's time must be a finite number of seconds");
    if (settings_.source.swap_eyes && !frame.array) std::swap(frame.left, frame.right);
    if (settings_.rig.calibration.empty()) frame.projection.kind = settings_.source.projection;
    frame.time = seconds;
    frame.starts_shot = starts_shot(frame, shot);
    on_device_->frame = std::make_shared<const DecodedFrame>(std::move(frame));
    on_device_->frame_processed = false;
    on_device_->frame_seen_by_cuts = shot == Engine::Shot::detect;
    on_device_->picture = nullptr;
}

bool Session::starts_shot(const DecodedFrame& frame, Engine::Shot shot) {
    OnDevice& state = *on_device_;
    const Pipeline::Input& previous = state.frame;
    bool cut = shot == Engine::Shot::starts;
    if (shot == Engine::Shot::detect) {
        if (previous && !state.frame_seen_by_cuts) state.cuts.is_cut(*previous);
        cut = state.cuts.is_cut(frame);
    }
    if (!previous || previous->size != frame.size || grid_of(*previous) != grid_of(frame)) return true;
    // A frame whose results were never read has not reached the pipeline, so its cut is passed on to this frame.
    return cut || (previous->starts_shot && !state.frame_processed);
}

Session::OnDevice& Session::with_frame() const {
    if (!on_device_ || !on_device_->frame) throw UsageError("there is no frame; submit one first");
    return *on_device_;
}

ResolvedSettings Session::resolved() {
    // An engine cannot know that no frame will follow, so `auto` never takes its frame for a still.
    const Workload workload{.on_cuda = device().is_cuda()};
    announcer_.announce(settings_, workload);
    return resolve(settings_, workload);
}

Size Session::eye_size() const {
    const DecodedFrame& frame = *with_frame().frame;
    return window_size(frame.projection, frame.size);
}

Frame Session::analysed() {
    OnDevice& state = with_frame();
    Frame frame = state.pipeline.analyse(state.frame, resolved());
    state.frame_processed = true;
    return frame;
}

void Session::read_disparity(const DisparityImage& to, Engine::Eye eye) {
    with_frame().exchange.give(analysed(), side_of(eye), to);
}

void Session::read_confidence(const OutputImage& to, Engine::Eye eye) {
    with_frame().exchange.give_confidence(analysed(), side_of(eye), to);
}

std::string Session::rig_report() {
    analysed();
    return to_json(with_frame().pipeline.rig_report()).dump();
}

const Picture& Session::picture() {
    OnDevice& state = with_frame();
    if (!state.picture) state.picture = state.pipeline.process(state.frame, resolved());
    state.frame_processed = true;
    return *state.picture;
}

void Session::read_view(const OutputImage& to) {
    with_frame().exchange.give(picture(), to);
}

void Session::read_occlusions(const OutputImage& to) {
    with_frame().exchange.give_occlusions(picture(), to);
}

void Session::time_stages(bool on) {
    if (!on) timer_.reset();
    if (on && !timer_) timer_.emplace();
}

std::string Session::stage_times() {
    if (!timer_) throw UsageError("stages are not being timed; call time_stages first");
    return timer_->take_times(open().pipeline.streams());
}

}  // namespace midview
