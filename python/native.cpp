// Binds midview::Engine for the Python package, whose own code has already made each array contiguous.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <midview/midview.hpp>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <utility>
#include <vector>

namespace midview {
namespace {

namespace nb = nanobind;

template <class Byte>
using Pixels = nb::ndarray<Byte, nb::ndim<3>, nb::c_contig>;
template <class Float>
using Map = nb::ndarray<Float, nb::ndim<2>, nb::c_contig>;
using Stream = std::uintptr_t;
using Messages = std::vector<std::pair<bool, std::string>>;

/// Keeps each message, with whether it is a warning, until Python fetches it. The engine's thread thus never needs the
/// GIL. The list comes first, so that it outlives the engine.
struct MessageList {
    Messages messages;
};

struct PythonEngine : MessageList, Engine {
    PythonEngine() {
        set_message_handler([this](MessageLevel level, std::string_view text) {
            messages.emplace_back(level == MessageLevel::warning, text);
        });
    }
};

template <class Image>
Image described(const auto& array, Stream stream) {
    const auto side = [&](int axis) { return int(std::min<std::size_t>(array.shape(axis), INT_MAX)); };
    const bool on_host =
        array.device_type() == nb::device::cpu::value || array.device_type() == nb::device::cuda_host::value;
    Image image{array.data(), side(1), side(0)};
    image.location = on_host ? Location::host : Location::cuda;
    image.stream = reinterpret_cast<void*>(stream);
    return image;
}

template <class Image>
Image picture(const auto& array, bool bgr, Stream stream) {
    Image image = described<Image>(array, stream);
    switch (array.shape(2)) {
        case 1:
            image.format = PixelFormat::grey8;
            return image;
        case 3:
            image.format = bgr ? PixelFormat::bgr8 : PixelFormat::rgb8;
            return image;
        case 4:
            image.format = bgr ? PixelFormat::bgra8 : PixelFormat::rgba8;
            return image;
        default:
            throw nb::value_error("a picture has 1, 3 or 4 channels");
    }
}

/// One picture is packed, two are a pair, and more are an array of cameras.
void submit(PythonEngine& engine, const std::vector<Pixels<const std::uint8_t>>& arrays, bool bgr, Stream stream,
            int columns, Engine::Shot shot, double seconds) {
    std::vector<InputImage> images;
    images.reserve(arrays.size());
    for (const auto& array : arrays) images.push_back(picture<InputImage>(array, bgr, stream));
    if (images.size() == 1) return engine.submit_packed(images[0], shot, seconds);
    if (images.size() == 2) return engine.submit(images[0], images[1], shot, seconds);
    engine.submit_cameras(images.data(), int(images.size()), columns, shot, seconds);
}

std::pair<int, int> shape_of(ImageSize size) {
    return {size.height, size.width};
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Exception& failure) {
        PyObject* type = failure.kind() == Exception::Kind::invalid_call    ? PyExc_ValueError
                         : failure.kind() == Exception::Kind::out_of_memory ? PyExc_MemoryError
                                                                            : PyExc_RuntimeError;
        PyErr_Format(type, "%s", failure.what());
    }
}

void bind(nb::module_& module) {
    using Eye = Engine::Eye;
    using Shot = Engine::Shot;
    using Bytes = const Pixels<std::uint8_t>&;
    nb::register_exception_translator(translate);
    nb::set_leak_warnings(false);
    module.def("version", version);
    nb::enum_<Eye>(module, "Eye").value("left", Eye::left).value("right", Eye::right);
    nb::enum_<Shot>(module, "Shot")
        .value("starts", Shot::starts)
        .value("continues", Shot::continues)
        .value("detect", Shot::detect);

    nb::class_<PythonEngine> type(module, "Engine");
    type.def(nb::init<>());
    type.def("take_messages", [](PythonEngine& engine) { return std::exchange(engine.messages, {}); });
    const auto without_gil = [&](const char* name, auto method) {
        type.def(name, method, nb::call_guard<nb::gil_scoped_release>());
    };
    without_gil("set",
                [](PythonEngine& engine, std::string_view key, std::string_view text) { engine.set(key, text); });
    without_gil("get", [](PythonEngine& engine, std::string_view key) { return engine.get(key); });
    without_gil("load_settings", [](PythonEngine& engine, const std::string& path) { engine.load_settings(path); });
    without_gil("submit", submit);
    without_gil("submit_disparity", [](PythonEngine& engine, const Map<const float>& map, Stream stream, Eye eye) {
        engine.submit_disparity(described<InputDisparity>(map, stream), eye);
    });
    without_gil("eye_shape", [](PythonEngine& engine) { return shape_of(engine.eye_size()); });
    without_gil("view_shape", [](PythonEngine& engine) { return shape_of(engine.view_size()); });
    without_gil("rig_report", [](PythonEngine& engine) { return engine.rig_report(); });
    without_gil("time_stages", [](PythonEngine& engine, bool on) { engine.time_stages(on); });
    without_gil("stage_times", [](PythonEngine& engine) { return engine.stage_times(); });
    without_gil("read_disparity", [](PythonEngine& engine, const Map<float>& to, Stream stream, Eye eye) {
        engine.read_disparity(described<DisparityImage>(to, stream), eye);
    });
    without_gil("read_confidence", [](PythonEngine& engine, Bytes to, Stream stream, Eye eye) {
        engine.read_confidence(picture<OutputImage>(to, false, stream), eye);
    });
    without_gil("read_view", [](PythonEngine& engine, Bytes to, bool bgr, Stream stream) {
        engine.read_view(picture<OutputImage>(to, bgr, stream));
    });
    without_gil("read_occlusions", [](PythonEngine& engine, Bytes to, Stream stream) {
        engine.read_occlusions(picture<OutputImage>(to, false, stream));
    });
}

}  // namespace
}  // namespace midview

NB_MODULE(_native, module) {
    midview::bind(module);
}
