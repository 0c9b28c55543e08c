// midview track: dense optical flow between two pictures, or through a clip.
#include <algorithm>

#include "app/command.hpp"
#include "app/export/progress.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "media/file_names.hpp"
#include "media/formats/map_files.hpp"
#include "media/uploader.hpp"
#include "media/write/output_file.hpp"
#include "media/write/sink.hpp"
#include "pipeline/backend.hpp"
#include "rig/arrangement.hpp"
#include "vision/flow/motion.hpp"
#include "vision/flow/tracker.hpp"
#include "vision/imgproc/imgproc.hpp"

namespace midview {
namespace {

bool is_one_picture(const std::string& input) {
    return is_still_name(input) && !FileSequence(input).numbered;
}

/// Tracks the left eye of decoded frames.
class FrameTracker {
public:
    FrameTracker(const Device& device, const TrackerSettings& settings)
        : device_(device), settings_(settings), uploader_(device), tracker_(device) {}

    void track(const DecodedFrame& frame, bool starts_shot) {
        convert_to_grey(device_, uploader_.upload(frame).pair().left, grey_.resize(device_, frame.size));
        tracks_ = tracker_.track(grey_, starts_shot ? Tracks{} : tracks_, settings_);
    }

    Image<FlowVector> flow() const {
        const Image<Motion> motion = to_host(device_, tracks_.field().motion);
        Image<FlowVector> flow(motion.size());
        std::transform(motion.data(), motion.data() + motion.size().area(), flow.data(), [](Motion steps) {
            return FlowVector{float(steps.x) / kMotionSteps, float(steps.y) / kMotionSteps};
        });
        return flow;
    }

    /// Draws the flow in colour, into host memory. A `full_speed` of 0 is chosen from the picture's size.
    void draw(float full_speed, ImageView<Rgb> picture) {
        const Size size = picture.size();
        colour_motion(device_, tracks_.field(), full_speed > 0 ? full_speed : usual_full_speed(size),
                      colours_.resize(device_, size));
        copy(device_, colours_.view(), on_host_.resize(device_.staging_memory(), size));
        device_.synchronize();
        drop_alpha(on_host_, picture);
    }

private:
    Device device_;
    TrackerSettings settings_;
    Uploader uploader_;
    Tracker tracker_;
    Tracks tracks_;
    Image<Grey> grey_;
    Image<Rgba> colours_;
    Image<Rgba> on_host_;
};

class Track : public Command {
public:
    void declare(Parameters& options) override {
        options.group("Tracking");
        tracker_.declare(options);
        output_.declare(options, "For two pictures, a .flo file or a picture; for a clip, a video or a %03d sequence");
        options.number("colour-scale", full_speed_, {0, 1000}, "px",
                       "The motion in one frame that gets the full colour; 0 chooses it by the picture's size");
        source_.as_stored = true;
        source_.declare(options);
        sink_.declare(options);
        backend_.declare_without_gl(options);
    }

    void run(const Arguments& inputs) override {
        if (inputs.size() == 2 && is_one_picture(inputs[0]) && is_one_picture(inputs[1])) return track_pair(inputs);
        if (is_flow_name(output_.path()) || (is_still_name(output_.path()) && !NumberedName::parse(output_.path()))) {
            throw UsageError("{} holds one step of motion: give two pictures, or write a video or a %03d sequence",
                             output_.path());
        }
        require_sink_name(output_.path());
        track_clip(inputs);
    }

private:
    void track_pair(const Arguments& inputs) const {
        const std::string& output = output_.path();
        const bool as_flow = is_flow_name(output);
        if (!as_flow && !is_still_name(output)) {
            throw UsageError("{}: the motion between two pictures goes to a .flo file or a picture", output);
        }
        check_output(output, inputs);
        const Raster first(read_still(inputs[0])), second(read_still(inputs[1]));
        if (first.size != second.size) {
            throw Error("{} is {}x{} but {} is {}x{}: give two pictures of one size", inputs[0], first.size.width,
                        first.size.height, inputs[1], second.size.width, second.size.height);
        }

        // A flow field points from a frame to the one before it. To get the flow out of the first picture, the two are
        // therefore tracked in reverse.
        const Raster& earlier = as_flow ? second : first;
        const Raster& later = as_flow ? first : second;
        FrameTracker tracker(open_device(backend_), tracker_);
        tracker.track({earlier, earlier}, /*starts_shot=*/true);
        tracker.track({later, later}, /*starts_shot=*/false);
        if (as_flow) return write_flow(output, tracker.flow());
        Image<Rgb> picture(first.size);
        tracker.draw(full_speed_, picture);
        write_still(output, picture, sink_.quality);
    }

    void track_clip(const Arguments& inputs) {
        const Device device = open_device(backend_);
        source_.allow_flat = true;
        const auto source = open_source(inputs, source_, device, guess_arrangement);
        if (source->info().still) throw UsageError("{} is one picture: give a second, or a clip", source->info().name);

        catch_interrupts();
        Sink sink(output_.path(), sink_, source->info(), device);
        FrameTracker tracker(device, tracker_);
        const bool whole = source_.frames == FrameRange{};
        Progress progress(whole ? source->info().frame_count : std::nullopt, "frames");
        while (const auto frame = source->next()) {
            tracker.track(*frame, frame->starts_shot);
            sink.write(frame->size, *frame, [&](ImageView<Rgb> picture) { tracker.draw(full_speed_, picture); });
            progress.advance();
        }
        sink.finish();
        progress.finish(shown_name(output_.path()));
    }

    OutputOption output_;
    float full_speed_ = 0;
    TrackerSettings tracker_;
    SourceSettings source_;
    SinkSettings sink_;
    BackendSettings backend_;
};

const bool kRegistered =
    register_command<Track>({"track", "Follow every pixel from one picture to another, or through a clip",
                             "FIRST SECOND -o OUT | CLIP [RIGHT] -o OUT", 1, 2});

}  // namespace
}  // namespace midview
