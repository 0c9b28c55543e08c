#include "media/write/sink.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/log.hpp"
#include "core/pool.hpp"
#include "core/prerequisites.hpp"
#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "media/uploader.hpp"
#include "media/write/live/pacer.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

constexpr std::size_t kQueueLength = 3;

std::unique_ptr<PictureWriter> open_writer(const std::string& path, const SinkSettings& settings,
                                           const SourceInfo& source, const Device& device, StereoTag tag) {
    require_sink_name(path);
    const OutputKind kind = output_kind(path, settings.animate);
    if (kind == OutputKind::video_device) return open_device_writer(path, source);
    if (is_live(kind)) return open_live_writer(path, settings, source, device, tag);
    check_output(path, source.files);
    if (kind == OutputKind::animation) return open_animation_writer(path, settings, tag);
    if (kind == OutputKind::video) return open_video_writer(path, settings, source, device, tag);
    return open_still_writer(path, settings, source, tag);
}

/// How pictures pass from the source to the output.
struct Flow {
    Flow(const std::string& output, const SinkSettings& settings, const SourceInfo& source)
        : name(shown_name(output)), live(is_live(output_kind(output))), waits(!settings.never_waits) {
        const bool watched = is_real_time(output_kind(output));
        const bool from_pipe = source.live && !source.download && !is_real_time(source);
        // A pipe at both ends loses nothing, because the program before it can wait.
        drops = live && (!waits || is_real_time(source) || (watched && from_pipe));
        if (watched && waits && !is_real_time(source)) pacer.emplace(name, from_pipe);
    }

    std::string name;
    bool live;
    bool waits;
    bool drops;
    std::optional<Pacer> pacer;
};

/// Converts a frame's eyes to RGB and places them side by side in host memory.
class EyeJoiner {
public:
    explicit EyeJoiner(const Device& device) : device_(device.sibling()), uploader_(device_) {}

    void join(const DecodedFrame& frame, Image<Rgb>& picture) {
        const Frame uploaded = uploader_.upload(frame);
        const StereoPair eyes = uploaded.pair();
        const auto [width, height] = frame.size;
        const ImageView<Rgba> both = both_.resize(device_.staging_memory(), {2 * width, height});
        copy(device_, eyes.left, both.crop({0, 0, width, height}));
        copy(device_, eyes.right, both.crop({width, 0, width, height}));
        device_.synchronize();
        drop_alpha(both, picture.resize(device_.staging_memory(), both.size()));
    }

private:
    Device device_;
    Uploader uploader_;
    Image<Rgba> both_;
};

}  // namespace

class Sink::Worker {
public:
    struct Job {
        FrameTiming timing;
        std::shared_ptr<Image<Rgb>> picture;
        std::shared_ptr<const DecodedFrame>
            eyes;  ///< If this is set, the worker first makes `picture` from these eyes.
    };

    Worker(std::unique_ptr<PictureWriter> writer, Device device, Flow flow)
        : writer_(std::move(writer)), device_(std::move(device)), flow_(std::move(flow)), thread_([this] { run(); }) {}

    ~Worker() {
        try {
            push_last_in_flight();
        } catch (const std::exception&) {
            // The device or the encoder has failed, and that failure is what ends the run.
        }
        writer_->cancel();
        close();
        try {
            if (!finished_) writer_->abandon();
        } catch (const std::exception& failure) {
            warn("{}", failure.what());
        }
    }

    std::shared_ptr<Image<Rgb>> new_picture(Size size) {
        std::shared_ptr<Image<Rgb>> picture = pictures_.take();
        picture->resize(device_.staging_memory(), size);
        return picture;
    }

    void push(Job job) {
        push_last_in_flight();
        const FrameTiming timing = job.timing;
        if (flow_.pacer) {
            const TraceScope early(trace_name::kPacingWait);
            flow_.pacer->wait_for(timing.time);
        }
        const TraceScope waiting(trace_name::kEncodeWait);
        std::unique_lock lock(mutex_);
        const auto has_room = [&] { return queue_.size() < kQueueLength || failure_; };
        const std::chrono::duration<double> patience(flow_.waits && !writer_->is_lost() ? timing.duration : 0);
        if ((flow_.drops || writer_->is_lost()) && !changed_.wait_for(lock, patience, has_room)) drop_oldest();
        changed_.wait(lock, has_room);
        if (failure_) std::rethrow_exception(failure_);
        queue_.push_back(std::move(job));
        trace_counter("pictures waiting for the encoder", double(queue_.size()));
        changed_.notify_all();

        // A live output connects with its first picture. Its clock starts, and it may drop pictures, only after that.
        if (!flow_.live || !flow_.waits || written_ > 0) return;
        changed_.wait(lock, [&] { return written_ > 0 || failure_; });
        if (failure_) std::rethrow_exception(failure_);
        if (flow_.pacer) flow_.pacer->start(timing.time);
    }

    /// Takes a picture that the device is still filling, and queues it with the next call. The caller thus runs one
    /// picture ahead, and the device never idles. A live output prefers the least latency, and waits at once.
    void push_in_flight(Job job) {
        Fence filled;
        filled.place(device_);
        push_last_in_flight();
        filled_ = std::move(filled);
        in_flight_ = std::move(job);
        if (flow_.live || filled_.passed()) push_last_in_flight();
    }

    bool is_lost() const { return writer_->is_lost(); }

    void finish(bool with_remaining_sound) {
        push_last_in_flight();
        close();
        if (failure_) std::rethrow_exception(failure_);
        writer_->finish(with_remaining_sound);
        finished_ = true;
    }

private:
    /// Waits for the picture that is in flight, if there is one, and queues it.
    void push_last_in_flight() {
        std::optional<Job> job = std::exchange(in_flight_, std::nullopt);
        if (!job) return;
        filled_.wait();
        push(std::move(*job));
    }

    void drop_oldest() {
        queue_.pop_front();
        if (written_ == 0 || writer_->is_lost()) return;
        if (dropped_ == 0) warn("{} takes pictures more slowly than they come, so some are dropped", flow_.name);
        trace_counter(trace_name::kDroppedByOutput, double(++dropped_));
    }

    /// Waits until the thread has written every queued picture and ended.
    void close() {
        {
            const std::lock_guard lock(mutex_);
            closed_ = true;
        }
        changed_.notify_all();
        if (thread_.joinable()) thread_.join();
    }

    std::optional<Job> pop() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return !queue_.empty() || closed_; });
        if (queue_.empty()) return std::nullopt;
        Job job = std::move(queue_.front());
        queue_.pop_front();
        changed_.notify_all();
        return job;
    }

    void run() {
        name_trace_track(trace_name::kEncode);
        try {
            std::optional<EyeJoiner> joiner;
            while (const std::optional<Job> job = pop()) {
                const TraceScope scope(trace_name::kEncode);
                if (job->eyes && !joiner) joiner.emplace(device_);
                if (job->eyes) joiner->join(*job->eyes, *job->picture);
                writer_->write(*job->picture, job->timing);
                const std::lock_guard lock(mutex_);
                ++written_;
                changed_.notify_all();
            }
        } catch (...) {
            const std::lock_guard lock(mutex_);
            failure_ = std::current_exception();
            changed_.notify_all();
        }
    }

    std::unique_ptr<PictureWriter> writer_;
    Device device_;
    Flow flow_;
    Pool<Image<Rgb>> pictures_;
    std::optional<Job> in_flight_;  ///< Its picture is complete once `filled_` has passed.
    Fence filled_;
    std::int64_t dropped_ = 0;
    bool finished_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> queue_;
    std::exception_ptr failure_;
    std::int64_t written_ = 0;
    bool closed_ = false;

    std::thread thread_;  ///< Declared last, so that it starts after the other members exist.
};

void SinkSettings::declare_live(Parameters& parameters) {
    parameters.group("Output");
    parameters
        .choice("format", format,
                {{"auto", PipeFormat::automatic},
                 {"y4m", PipeFormat::y4m},
                 {"rgb", PipeFormat::rgb},
                 {"nut", PipeFormat::nut},
                 {"mpegts", PipeFormat::mpegts}},
                "What goes through a pipe; auto is what a named pipe's extension says, or y4m")
        .needs(prerequisite::kPipeOutput);
    parameters
        .choice("codec", codec,
                {{"auto", Codec::automatic},
                 {"h264", Codec::h264},
                 {"hevc", Codec::hevc},
                 {"av1", Codec::av1},
                 {"vp9", Codec::vp9},
                 {"prores", Codec::prores},
                 {"ffv1", Codec::ffv1}},
                "The video codec; auto is H.264, or VP9 in WebM")
        .needs(prerequisite::kVideoOutput);
    parameters
        .text("encoder", encoder, "auto|nvenc|software|NAME",
              "What encodes video, such as x264 or any other name from `ffmpeg -encoders`")
        .needs(prerequisite::kVideoOutput);
    parameters
        .text("encoder-options", encoder_options, "KEY=VALUE,...",
              "FFmpeg's options for the video encoder, such as preset=slow,crf=18")
        .needs(prerequisite::kVideoOutput);
    parameters.number("quality", quality, {0, 100}, "", "Of video, JPEG and WebP; higher makes larger files")
        .needs(prerequisite::kLossyOutput);
    parameters
        .choice("chroma", chroma, {{"auto", Chroma::automatic}, {"420", Chroma::half}, {"444", Chroma::full}},
                "A video's colour resolution; auto is 444 for interleaved displays, else 420")
        .needs(prerequisite::kVideoOutput);
    parameters.flag("audio", audio, "Carry the input's audio tracks into a video").needs(prerequisite::kVideoOutput);
}

void SinkSettings::declare(Parameters& parameters) {
    declare_live(parameters);
    parameters.flag("subtitles", subtitles, "Carry the input's subtitle tracks into a video")
        .needs(prerequisite::kVideoOutput);
    parameters.flag("animate", animate, "Write a .png or .webp file as an animation that loops")
        .needs(prerequisite::kAnimationOutput);
    metadata.declare(parameters);
}

std::optional<Packing> StereoTag::packing() const {
    constexpr Layout kLayouts[] = {Layout::sbs,  Layout::half_sbs, Layout::tb,     Layout::half_tb,
                                   Layout::rows, Layout::columns,  Layout::checker};
    return kind == none ? std::nullopt : std::optional(Packing{kLayouts[kind - 1], true, right_first});
}

void require_sink_name(const std::string& path) {
    const OutputKind kind = output_kind(path);
    if (is_live(kind) || is_stereo_jpeg_name(path)) return;
    if (is_still_name(path)) return require_still_name(path);
    if (kind != OutputKind::video && kind != OutputKind::animation) {
        throw UsageError(
            "cannot write {}: its extension must name a picture (.png, .jpg, .tif, .webp), a video "
            "(.mp4, .mkv, .mov, .webm, .ts) or an animation (.gif, .apng)",
            path);
    }
    if (NumberedName::parse(path)) throw UsageError("cannot write {}: only stills make a numbered sequence", path);
}

Sink::Sink(const std::string& path, const SinkSettings& settings, const SourceInfo& source, const Device& device,
           StereoTag tag)
    : worker_(std::make_unique<Worker>(open_writer(path, settings, source, device, tag), device,
                                       Flow(path, settings, source))) {}

Sink::~Sink() = default;

void Sink::write(Size size, const FrameTiming& timing, const std::function<void(ImageView<Rgb>)>& fill) {
    std::shared_ptr<Image<Rgb>> picture = worker_->new_picture(size);
    fill(*picture);
    worker_->push({timing, std::move(picture), nullptr});
}

void Sink::write_queued(Size size, const FrameTiming& timing, const std::function<void(ImageView<Rgb>)>& queue_fill) {
    std::shared_ptr<Image<Rgb>> picture = worker_->new_picture(size);
    queue_fill(*picture);
    worker_->push_in_flight({timing, std::move(picture), nullptr});
}

void Sink::write(ImageView<const Rgb> picture, const FrameTiming& timing) {
    write(picture.size(), timing, [&](ImageView<Rgb> to) { copy(Device::cpu(), picture, to); });
}

void Sink::write_eyes(const DecodedFrame& frame, const FrameTiming& timing) {
    worker_->push({timing, worker_->new_picture({}), std::make_shared<const DecodedFrame>(frame)});
}

bool Sink::is_lost() const {
    return worker_->is_lost();
}

void Sink::finish(bool with_remaining_sound) {
    worker_->finish(with_remaining_sound);
}

}  // namespace midview
