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

/// Returns the version of the loaded library, such as "1.1.0".
MIDVIEW_API const char* version() noexcept;

/// The type of every failure. Its text names the cause and, where there is one, the remedy.
class MIDVIEW_API Exception : public std::runtime_error {
public:
    enum class Kind {
        failure,        ///< Any other failure, such as an unreadable file or an unavailable back end.
        invalid_call,   ///< A wrong key, value or image, or calls in the wrong order.
        out_of_memory,  ///< An allocation failed. A smaller frame or range may still fit.
        device_lost,    ///< The GPU's context is gone. The engine works only with another "backend".
    };

    Exception(Kind kind, const std::string& text);
    ~Exception() override;

    Kind kind() const noexcept { return kind_; }

private:
    Kind kind_;
};

/// Pixels have one byte for each channel, in the named order in memory, and are sRGB-encoded. Alpha is ignored on input
/// and is 255 on output.
enum class PixelFormat { rgb8, bgr8, rgba8, bgra8, grey8 };

enum class Location {
    /// Host memory. The engine has finished with it when the call returns.
    host,
    /// Device or managed memory of the card that Engine::cuda_device() names. The call acts like a kernel launched
    /// on the image's stream: it follows the work queued there so far, and later work there follows it.
    cuda,
};

/// Describes an image in the caller's memory, with rows from the top down. The engine never keeps the pointer.
struct InputImage {
    const void* data = nullptr;
    int width = 0;
    int height = 0;
    PixelFormat format = PixelFormat::rgb8;
    std::ptrdiff_t stride = 0;  ///< Bytes from one row to the next; 0 if the rows lie end to end.
    Location location = Location::host;
    void* stream = nullptr;  ///< A cudaStream_t, for Location::cuda. Null is the default stream.
};

/// Describes an image that the engine writes. The fields are as in InputImage. Padding between rows is left unchanged.
struct OutputImage {
    void* data = nullptr;
    int width = 0;
    int height = 0;
    PixelFormat format = PixelFormat::rgb8;
    std::ptrdiff_t stride = 0;
    Location location = Location::host;
    void* stream = nullptr;
};

/// Describes a disparity map that the engine writes. A value is x_left - x_right in pixels: larger is nearer, and NaN
/// is unknown. The other fields are as in InputImage.
struct DisparityImage {
    float* data = nullptr;
    int width = 0;
    int height = 0;
    std::ptrdiff_t stride = 0;  ///< Bytes, not floats, from one row to the next.
    Location location = Location::host;
    void* stream = nullptr;
};

/// Describes a disparity map that the engine reads. The fields and values are as in DisparityImage.
struct InputDisparity {
    const float* data = nullptr;
    int width = 0;
    int height = 0;
    std::ptrdiff_t stride = 0;
    Location location = Location::host;
    void* stream = nullptr;
};

struct ImageSize {
    int width = 0;
    int height = 0;
};

/// An Engine holds settings, the current frame, and the history of that frame's shot. Submit a frame, then read any
/// number of results. Each stage runs when a result first needs it, and again only if a setting that it depends on
/// changes.
///
/// Any thread may call an engine. Calls on one engine are serialised, and engines are independent. The work runs on the
/// engine's own thread, so the caller's CUDA device and OpenGL context are unchanged. A call that fails throws an
/// Exception, after which the engine can be used again, unless the device is lost.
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

    /// Starts with the program's default settings. No device is opened yet.
    Engine();
    /// The engine that is moved from can only be assigned to or destroyed.
    Engine(Engine&& other) noexcept;
    Engine& operator=(Engine&& other) noexcept;
    ~Engine();

    /// Redirects the messages that otherwise go to stderr; a null handler drops them. The handler runs on the engine's
    /// thread during a call or the destructor, and must neither throw nor call this engine.
    void set_message_handler(MessageHandler handler);

    /// Changes one setting. The key is a flag of the program without its dashes, and the value is written as on the
    /// command line. Set "preset" first, because it resets the settings that it governs. A change of "backend" or
    /// "device" drops the frame. A refused value changes nothing.
    void set(std::string_view key, std::string_view value);
    /// Sets a numeric setting, or a switch, which 0 turns off.
    void set(std::string_view key, double value);
    /// Returns a setting in the form that set() takes.
    std::string get(std::string_view key) const;
    /// Applies a settings file of the program. On failure, no setting changes.
    void load_settings(const std::string& path);

    /// Returns the index of the CUDA device in use, or -1 for the CPU. Opens the device, as submit() does.
    int cuda_device();

    /// Copies in a new frame. Both eyes must have the same size, at most 8192x8192. `seconds` is its time in the video.
    void submit(const InputImage& left, const InputImage& right, Shot shot = Shot::starts, double seconds = 0);
    /// Copies in a new frame from one image that holds both eyes, arranged as the setting "layout" says.
    void submit_packed(const InputImage& both, Shot shot = Shot::starts, double seconds = 0);
    /// Copies in a new frame from 3 to 64 cameras of one size, listed row by row from the top left. With `columns` 0,
    /// they stand in one row. The eyes of that frame are the pair of cameras that is nearest to the viewpoint.
    void submit_cameras(const InputImage* cameras, int count, int columns = 0, Shot shot = Shot::starts,
                        double seconds = 0);
    /// Gives the current frame another matcher's map, before any result is read. The left eye's comes first, and the
    /// right eye's is optional. A map in CUDA memory is copied through the host, and the call waits for it.
    void submit_disparity(const InputDisparity& map, Eye eye = Eye::left);

    /// Returns the size of each eye of the current frame, which is also the size of its disparity maps.
    ImageSize eye_size() const;
    /// Writes an eye's disparity map to `to`, which must have the size eye_size().
    void read_disparity(const DisparityImage& to, Eye eye = Eye::left);
    /// Writes the confidence in that map as a grey picture, from 0 for a guess to 255.
    void read_confidence(const OutputImage& to, Eye eye = Eye::left);
    /// Returns what was measured and corrected in the cameras, as a JSON object with the keys of `midview inspect`.
    std::string rig_report();

    /// Draws the picture that "display" asks for, and returns its size. By default that is the size of an eye.
    ImageSize view_size();
    /// Writes the picture to `to`, which must have the size view_size().
    void read_view(const OutputImage& to);
    /// Writes the picture's occlusion mask to `to`, which has the same size: 255 where the fill pass painted, else 0.
    void read_occlusions(const OutputImage& to);

    /// Starts or stops the timing of stages, which costs every engine of the process a few per cent.
    void time_stages(bool on);
    /// Returns the device's milliseconds in each stage since the last call, as a JSON object with the stages' names in
    /// a trace. A stage includes those nested in it. The call waits for the device.
    std::string stage_times();

private:
    std::unique_ptr<EngineState> state_;
};

}  // namespace v1
}  // namespace midview
