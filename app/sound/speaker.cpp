#include "app/sound/speaker.hpp"

#include <dlfcn.h>
#include <portaudio.h>

#include <mutex>

#include "core/error.hpp"

namespace midview {
namespace {

/// PortAudio opens and closes nothing safely from two threads, and one player may end while the next begins.
std::mutex setup_mutex;

void check(PaError status) {
    if (status < 0) throw Error("the sound device failed: {}", Pa_GetErrorText(status));
}

/// PortAudio tries every ALSA and JACK device, and those libraries print each one that is absent.
void silence_probing() {
    using Handler = void (*)(const char*);
    for (const char* setter : {"snd_lib_error_set_handler", "jack_set_error_function"}) {
        const auto set = reinterpret_cast<void (*)(Handler)>(dlsym(RTLD_DEFAULT, setter));
        if (set) set([](const char*) {});
    }
}

}  // namespace

Speaker::Library::Library() {
    const std::lock_guard lock(setup_mutex);
    silence_probing();
    check(Pa_Initialize());
}

Speaker::Library::~Library() {
    const std::lock_guard lock(setup_mutex);
    Pa_Terminate();
}

void Speaker::Close::operator()(void* stream) const {
    const std::lock_guard lock(setup_mutex);
    Pa_CloseStream(stream);
}

Speaker::Speaker(int channels) : channels_(channels) {
    const std::lock_guard lock(setup_mutex);
    const PaDeviceInfo* device = Pa_GetDeviceInfo(Pa_GetDefaultOutputDevice());
    if (!device) throw Error("there is no sound device");
    rate_ = int(device->defaultSampleRate);
    PaStream* stream = nullptr;
    check(Pa_OpenDefaultStream(&stream, 0, channels, paFloat32, rate_, paFramesPerBufferUnspecified, nullptr, nullptr));
    stream_.reset(stream);
    check(Pa_StartStream(stream));
}

double Speaker::delay() const {
    // Writing blocks, so the device's buffer is always full.
    return Pa_GetStreamInfo(stream_.get())->outputLatency;
}

void Speaker::write(std::span<const float> samples) {
    const PaError status = Pa_WriteStream(stream_.get(), samples.data(), samples.size() / channels_);
    if (status != paOutputUnderflowed) check(status);
}

}  // namespace midview
