#include "app/sound/sound_player.hpp"

#include <dlfcn.h>
#include <portaudio.h>

#include <array>
#include <memory>
#include <mutex>
#include <span>

#include "core/error.hpp"
#include "core/log.hpp"
#include "media/read/sound.hpp"

namespace midview {
namespace {

/// Guards PortAudio's opening and closing, which are not thread-safe: one player may end while the next begins.
std::mutex setup_mutex;

void check(PaError status) {
    if (status < 0) throw Error("the sound device failed: {}", Pa_GetErrorText(status));
}

/// Silences ALSA and JACK, which print a message for each absent device when PortAudio probes them.
void silence_probing() {
    using Handler = void (*)(const char*);
    for (const char* setter : {"snd_lib_error_set_handler", "jack_set_error_function"}) {
        const auto set = reinterpret_cast<void (*)(Handler)>(dlsym(RTLD_DEFAULT, setter));
        if (set) set([](const char*) {});
    }
}

/// Keeps PortAudio initialised while it lives.
struct PortAudio {
    PortAudio() {
        const std::lock_guard lock(setup_mutex);
        silence_probing();
        check(Pa_Initialize());
    }
    PortAudio(const PortAudio&) = delete;
    PortAudio& operator=(const PortAudio&) = delete;
    ~PortAudio() {
        const std::lock_guard lock(setup_mutex);
        Pa_Terminate();
    }
};

struct CloseStream {
    void operator()(PaStream* stream) const {
        const std::lock_guard lock(setup_mutex);
        Pa_CloseStream(stream);
    }
};

/// The default output device.
class Speaker {
public:
    /// Throws an Error if there is no such device.
    explicit Speaker(int channels) : channels_(channels) {
        const std::lock_guard lock(setup_mutex);
        const PaDeviceInfo* device = Pa_GetDeviceInfo(Pa_GetDefaultOutputDevice());
        if (!device) throw Error("there is no sound device");
        rate_ = int(device->defaultSampleRate);
        PaStream* stream = nullptr;
        check(Pa_OpenDefaultStream(&stream, 0, channels, paFloat32, rate_, paFramesPerBufferUnspecified, nullptr,
                                   nullptr));
        stream_.reset(stream);
        check(Pa_StartStream(stream));
    }

    int rate() const { return rate_; }

    /// Returns the seconds until the next sample is heard. Writes block, so the device's buffer is always full.
    double delay() const { return Pa_GetStreamInfo(stream_.get())->outputLatency; }

    /// Writes interleaved samples. It blocks until the device has room for them, which paces the caller.
    void write(std::span<const float> samples) {
        const PaError status = Pa_WriteStream(stream_.get(), samples.data(), samples.size() / channels_);
        if (status != paOutputUnderflowed) check(status);
    }

private:
    PortAudio library_;
    std::unique_ptr<PaStream, CloseStream> stream_;
    int channels_;
    int rate_ = 0;
};

}  // namespace

SoundPlayer::SoundPlayer(const SourceInfo& source) {
    if (!source.open_sound) return;
    thread_ = std::jthread([this, open_sound = source.open_sound](const std::stop_token& stop) {
        try {
            play(open_sound(stop), stop);
        } catch (const std::exception& failure) {
            if (!stop.stop_requested()) notice("playing without sound: {}", failure.what());
        }
    });
}

void SoundPlayer::follow(double seconds, bool playing) {
    const std::lock_guard lock(mutex_);
    if (seconds != seconds_ || playing != playing_) shown_at_ = Clock::now();
    seconds_ = seconds;
    playing_ = playing;
}

void SoundPlayer::set_volume(float volume) {
    const std::lock_guard lock(mutex_);
    volume_ = volume;
}

void SoundPlayer::play(std::unique_ptr<TrackReader> reader, const std::stop_token& stop) {
    constexpr int kBlockLength = 512;
    Speaker speaker(SoundCursor::kChannels);
    SoundCursor cursor(std::move(reader), speaker.rate());
    std::array<float, std::size_t(kBlockLength) * SoundCursor::kChannels> block;
    while (!stop.stop_requested()) {
        std::unique_lock lock(mutex_);
        const double on_screen = seconds_ + std::chrono::duration<double>(Clock::now() - shown_at_).count();
        const bool playing = playing_;
        const float volume = volume_;
        lock.unlock();

        block.fill(0);
        if (playing) cursor.read(on_screen + speaker.delay(), block);
        for (float& sample : block) sample *= volume;
        speaker.write(block);
    }
}

}  // namespace midview
