// Midview's library: from stereo frames in memory to disparity and in-between views. It needs C++17, and no other
// package's headers. docs/library.md is its manual.
//
// Releases 1.x only add to this header: functions, enumerators and settings keys. Its structs keep their fields.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#define MIDVIEW_API __attribute__((visibility("default")))

namespace midview {

class EngineState;

inline namespace v1 {

/// Of the library that is running, such as "1.0.0".
MIDVIEW_API const char* version() noexcept;

/// Every failure. Its text names the cause and, where there is one, the remedy.
class MIDVIEW_API Exception : public std::runtime_error {
public:
    enum class Kind {
        failure,        ///< Anything else, such as a file that cannot be read or a back end that is not there.
        invalid_call,   ///< A wrong key, value or image, or calls in the wrong order.
        out_of_memory,  ///< A smaller frame or range may still fit.
        device_lost,    ///< The GPU's context is gone, and this engine with it.
    };

    Exception(Kind kind, const std::string& text);
    ~Exception() override;

    Kind kind() const noexcept { return kind_; }

private:
    Kind kind_;
};

/// A byte a channel, in this order in memory, sRGB-encoded. Alpha is ignored when read and 255 when written.
enum class PixelFormat { rgb8, bgr8, rgba8, bgra8, grey8 };

enum class Location {
    /// The call is done with the memory when it returns.
    host,
    /// Device or managed memory of the card that Engine::cuda_device() names. The call acts like a kernel launched
    /// on the image's stream: it follows the work queued there so far, and later work there follows it.
    cuda,
};

/// The caller's memory, with rows from the top down. The engine never keeps the pointer.
struct InputImage {
    const void* data = nullptr;
    int width = 0;
    int height = 0;
    PixelFormat format = PixelFormat::rgb8;
    std::ptrdiff_t stride = 0;  ///< Bytes from one row to the next; 0 if the rows lie end to end.
    Location location = Location::host;
    void* stream = nullptr;  ///< A cudaStream_t, for Location::cuda. Null is the default stream.
};

/// As InputImage, for the engine to write. Bytes between the rows stay as they are.
struct OutputImage {
    void* data = nullptr;
    int width = 0;
    int height = 0;
    PixelFormat format = PixelFormat::rgb8;
    std::ptrdiff_t stride = 0;
    Location location = Location::host;
    void* stream = nullptr;
};

/// As OutputImage, for x_left - x_right in pixels: larger is nearer, and NaN is unknown.
struct DisparityImage {
    float* data = nullptr;
    int width = 0;
    int height = 0;
    std::ptrdiff_t stride = 0;  ///< In bytes.
    Location location = Location::host;
    void* stream = nullptr;
};

struct ImageSize {
    int width = 0;
    int height = 0;
};

/// Holds settings, one frame, and what earlier frames of its shot have taught it. Submit a frame, then read any number
/// of results: each stage runs when a result first needs it, and again only if a setting that it depends on changes.
///
/// Any thread may call it; calls on one engine take turns, and engines are independent. The work is done on a thread of
/// the engine's own, so the caller's CUDA device and OpenGL context stay as they are. Calls fail by throwing Exception,
/// after which the engine can be used again, unless the device is lost.
class MIDVIEW_API Engine {
public:
    enum class Eye { left, right };

    /// How a frame relates to the one before it.
    enum class Shot {
        starts,     ///< A still, or the first frame after a cut or a seek: nothing earlier applies.
        continues,  ///< The next frame of a video: alignment, range and depth are held steady.
        detect,     ///< The next frame, unless it looks like a cut. With Location::cuda this waits for the frame.
    };

    enum class MessageLevel { notice, warning };
    using MessageHandler = std::function<void(MessageLevel level, std::string_view text)>;

    /// With the program's default settings. No device is opened yet.
    Engine();
    /// The engine that is moved from can only be assigned to or destroyed.
    Engine(Engine&& other) noexcept;
    Engine& operator=(Engine&& other) noexcept;
    ~Engine();

    /// Takes the messages that otherwise go to stderr; null drops them. The handler runs on the engine's thread during
    /// a call or the destructor, and must neither throw nor call this engine.
    void set_message_handler(MessageHandler handler);

    /// The key is a flag of the program without its dashes, and the value is as it would be typed. Set "preset" first,
    /// since it resets what it governs. A change of "backend" or "device" drops the frame. A refusal changes nothing.
    void set(std::string_view key, std::string_view value);
    /// For a number, or for a switch, which 0 turns off.
    void set(std::string_view key, double value);
    /// In the form that set() takes.
    std::string get(std::string_view key) const;
    /// Applies a settings file of the program: all of it, or on failure none.
    void load_settings(const std::string& path);

    /// CUDA's number for the card that computes, or -1 if there is none. Opens the device, as submit() does.
    int cuda_device();

    /// Copies a frame whose eyes have one size, of at most 8192x8192. `seconds` is its time in the video.
    void submit(const InputImage& left, const InputImage& right, Shot shot = Shot::starts, double seconds = 0);
    /// The same for one image that holds both eyes, as the setting "layout" says.
    void submit_packed(const InputImage& both, Shot shot = Shot::starts, double seconds = 0);

    /// The size of an eye of the frame, which is that of its disparity.
    ImageSize eye_size() const;
    void read_disparity(const DisparityImage& to, Eye eye = Eye::left);

    /// The size of the picture that "display" asks for: an eye's by default. Draws that picture.
    ImageSize view_size();
    void read_view(const OutputImage& to);

private:
    std::unique_ptr<EngineState> state_;
};

}  // namespace v1
}  // namespace midview
