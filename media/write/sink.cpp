#include "media/write/sink.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/log.hpp"
#include "core/pool.hpp"
#include "core/prerequisites.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "media/uploader.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

constexpr std::size_t kQueueLength = 3;

std::unique_ptr<PictureWriter> open_writer(const std::string& path, const SinkSettings& settings,
                                           const SourceInfo& source, const Device& device, StereoTag tag) {
    require_sink_name(path);
    check_output(path, source.files);
    if (is_video_name(path)) return open_video_writer(path, settings, source, device, tag);
    return open_still_writer(path, settings, source, tag);
}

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

    Worker(std::unique_ptr<PictureWriter> writer, Device device)
        : writer_(std::move(writer)), device_(std::move(device)), thread_([this] { run(); }) {}

    ~Worker() {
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
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return queue_.size() < kQueueLength || failure_; });
        if (failure_) std::rethrow_exception(failure_);
        queue_.push_back(std::move(job));
        trace_counter("pictures waiting for the encoder", double(queue_.size()));
        changed_.notify_all();
    }

    void finish(bool with_remaining_sound) {
        close();
        if (failure_) std::rethrow_exception(failure_);
        writer_->finish(with_remaining_sound);
        finished_ = true;
    }

private:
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
        name_trace_track("encode");
        try {
            std::optional<EyeJoiner> joiner;
            while (const std::optional<Job> job = pop()) {
                const TraceScope scope("encode");
                if (job->eyes && !joiner) joiner.emplace(device_);
                if (job->eyes) joiner->join(*job->eyes, *job->picture);
                writer_->write(*job->picture, job->timing);
            }
        } catch (...) {
            const std::lock_guard lock(mutex_);
            failure_ = std::current_exception();
            changed_.notify_all();
        }
    }

    std::unique_ptr<PictureWriter> writer_;
    Device device_;
    Pool<Image<Rgb>> pictures_;
    bool finished_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> queue_;
    std::exception_ptr failure_;
    bool closed_ = false;

    std::thread thread_;  ///< Declared last, so that it starts after the other members exist.
};

void SinkSettings::declare(Parameters& parameters) {
    parameters.group("Output");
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
    parameters.flag("subtitles", subtitles, "Carry the input's subtitle tracks into a video")
        .needs(prerequisite::kVideoOutput);
    metadata.declare(parameters);
}

std::optional<Packing> StereoTag::packing() const {
    constexpr Layout kLayouts[] = {Layout::sbs,  Layout::half_sbs, Layout::tb,     Layout::half_tb,
                                   Layout::rows, Layout::columns,  Layout::checker};
    return kind == none ? std::nullopt : std::optional(Packing{kLayouts[kind - 1], true, right_first});
}

void require_sink_name(const std::string& path) {
    if (is_still_name(path)) return require_still_name(path);
    if (!is_video_name(path)) {
        throw UsageError(
            "cannot write {}: its extension must name a picture (.png, .jpg, .tif, .webp) or a video "
            "(.mp4, .mkv, .mov, .webm, .ts)",
            path);
    }
    if (NumberedName::parse(path)) throw UsageError("cannot write {}: only stills make a numbered sequence", path);
}

Sink::Sink(const std::string& path, const SinkSettings& settings, const SourceInfo& source, const Device& device,
           StereoTag tag)
    : worker_(std::make_unique<Worker>(open_writer(path, settings, source, device, tag), device)) {}

Sink::~Sink() = default;

void Sink::write(Size size, const FrameTiming& timing, const std::function<void(ImageView<Rgb>)>& fill) {
    std::shared_ptr<Image<Rgb>> picture = worker_->new_picture(size);
    fill(*picture);
    worker_->push({timing, std::move(picture), nullptr});
}

void Sink::write(ImageView<const Rgb> picture, const FrameTiming& timing) {
    write(picture.size(), timing, [&](ImageView<Rgb> to) { copy(Device::cpu(), picture, to); });
}

void Sink::write_eyes(const DecodedFrame& frame, const FrameTiming& timing) {
    worker_->push({timing, worker_->new_picture({}), std::make_shared<const DecodedFrame>(frame)});
}

void Sink::finish(bool with_remaining_sound) {
    worker_->finish(with_remaining_sound);
}

}  // namespace midview
