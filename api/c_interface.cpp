// Implements midview.h on midview.hpp: it checks what C cannot, and converts each exception to a status.
#include <array>
#include <cstdio>
#include <new>
#include <string>
#include <vector>

#include "api/include/midview/midview.h"
#include "api/include/midview/midview.hpp"

struct midview_engine : midview::Engine {};

namespace midview {
namespace {

using Kind = Exception::Kind;

// The C enumerations follow the order of the C++ ones.
static_assert(MIDVIEW_FAILURE + int(Kind::device_lost) == MIDVIEW_DEVICE_LOST);
static_assert(int(PixelFormat::grey8) == MIDVIEW_GREY8);
static_assert(int(Location::cuda) == MIDVIEW_IN_CUDA_MEMORY);
static_assert(int(Engine::Eye::right) == MIDVIEW_RIGHT_EYE);
static_assert(int(Engine::Shot::detect) == MIDVIEW_SHOT_DETECT);
static_assert(int(Engine::MessageLevel::warning) == MIDVIEW_WARNING);

/// The size is fixed, so that a failed allocation can be reported without another.
thread_local std::array<char, 2048> last_error{};

midview_status report(Kind kind, const char* text) noexcept {
    std::snprintf(last_error.data(), last_error.size(), "%s", text);
    return MIDVIEW_FAILURE + int(kind);
}

template <class Call>
midview_status status_of(Call call) noexcept {
    try {
        call();
        return MIDVIEW_OK;
    } catch (const Exception& failure) {
        return report(failure.kind(), failure.what());
    } catch (const std::bad_alloc&) {
        return report(Kind::out_of_memory, "out of host memory");
    } catch (const std::exception& failure) {
        return report(Kind::failure, failure.what());
    }
}

template <class Value>
Value* not_null(Value* argument, const char* name) {
    if (!argument) throw Exception(Kind::invalid_call, std::string(name) + " is null");
    return argument;
}

template <class Enum>
Enum enumerator(int value, Enum last, const char* name) {
    if (value >= 0 && value <= int(last)) return Enum(value);
    throw Exception(Kind::invalid_call,
                    "this version of the library has no " + std::string(name) + ' ' + std::to_string(value));
}

Location location_of(midview_location location) {
    return enumerator(location, Location::cuda, "location");
}

Engine::Shot shot_of(midview_shot shot) {
    return enumerator(shot, Engine::Shot::detect, "kind of shot");
}

template <class Image, class CImage>
Image colour_image(const CImage* image) {
    const auto& [data, width, height, format, stride, location, stream] = *not_null(image, "an image");
    return {data, width, height, PixelFormat(format), stride, location_of(location), stream};
}

template <class Map, class CMap>
Map disparity_map(const CMap* map) {
    const auto& [data, width, height, stride, location, stream] = *not_null(map, "a map");
    return {data, width, height, stride, location_of(location), stream};
}

Engine::Eye eye_of(midview_eye eye) {
    return enumerator(eye, Engine::Eye::right, "eye");
}

void store(ImageSize size, int* width, int* height) {
    *not_null(width, "width") = size.width;
    *not_null(height, "height") = size.height;
}

}  // namespace
}  // namespace midview

using namespace midview;

const char* midview_version() {
    return version();
}

const char* midview_last_error() {
    return last_error.data();
}

midview_status midview_create(midview_engine** engine) {
    return status_of([&] {
        *not_null(engine, "engine") = nullptr;
        *engine = new midview_engine;
    });
}

void midview_destroy(midview_engine* engine) {
    delete engine;
}

midview_status midview_set_message_handler(midview_engine* engine, midview_message_handler handler, void* context) {
    return status_of([&] {
        not_null(engine, "engine")->set_message_handler([=](Engine::MessageLevel level, std::string_view text) {
            if (handler) handler(int(level), std::string(text).c_str(), context);
        });
    });
}

midview_status midview_set(midview_engine* engine, const char* key, const char* value) {
    return status_of([&] { not_null(engine, "engine")->set(not_null(key, "key"), not_null(value, "value")); });
}

midview_status midview_set_number(midview_engine* engine, const char* key, double value) {
    return status_of([&] { not_null(engine, "engine")->set(not_null(key, "key"), value); });
}

midview_status midview_get(const midview_engine* engine, const char* key, const char** value) {
    return status_of([&] {
        thread_local std::string text;
        text = not_null(engine, "engine")->get(not_null(key, "key"));
        *not_null(value, "value") = text.c_str();
    });
}

midview_status midview_load_settings(midview_engine* engine, const char* path) {
    return status_of([&] { not_null(engine, "engine")->load_settings(not_null(path, "path")); });
}

midview_status midview_cuda_device(midview_engine* engine, int* index) {
    return status_of([&] { *not_null(index, "index") = not_null(engine, "engine")->cuda_device(); });
}

midview_status midview_submit(midview_engine* engine, const midview_input_image* left, const midview_input_image* right,
                              midview_shot shot, double seconds) {
    return status_of([&] {
        not_null(engine, "engine")
            ->submit(colour_image<InputImage>(left), colour_image<InputImage>(right), shot_of(shot), seconds);
    });
}

midview_status midview_submit_packed(midview_engine* engine, const midview_input_image* both, midview_shot shot,
                                     double seconds) {
    return status_of(
        [&] { not_null(engine, "engine")->submit_packed(colour_image<InputImage>(both), shot_of(shot), seconds); });
}

midview_status midview_submit_cameras(midview_engine* engine, const midview_input_image* cameras, int count,
                                      int columns, midview_shot shot, double seconds) {
    return status_of([&] {
        std::vector<InputImage> images;
        for (int index = 0; index < count; ++index)
            images.push_back(colour_image<InputImage>(not_null(cameras, "cameras") + index));
        not_null(engine, "engine")->submit_cameras(images.data(), count, columns, shot_of(shot), seconds);
    });
}

midview_status midview_submit_disparity(midview_engine* engine, const midview_input_disparity* map, midview_eye eye) {
    return status_of(
        [&] { not_null(engine, "engine")->submit_disparity(disparity_map<InputDisparity>(map), eye_of(eye)); });
}

midview_status midview_eye_size(const midview_engine* engine, int* width, int* height) {
    return status_of([&] { store(not_null(engine, "engine")->eye_size(), width, height); });
}

midview_status midview_read_disparity(midview_engine* engine, const midview_disparity_image* to, midview_eye eye) {
    return status_of(
        [&] { not_null(engine, "engine")->read_disparity(disparity_map<DisparityImage>(to), eye_of(eye)); });
}

midview_status midview_read_confidence(midview_engine* engine, const midview_output_image* to, midview_eye eye) {
    return status_of([&] { not_null(engine, "engine")->read_confidence(colour_image<OutputImage>(to), eye_of(eye)); });
}

midview_status midview_rig_report(midview_engine* engine, const char** json) {
    return status_of([&] {
        thread_local std::string text;
        text = not_null(engine, "engine")->rig_report();
        *not_null(json, "json") = text.c_str();
    });
}

midview_status midview_view_size(midview_engine* engine, int* width, int* height) {
    return status_of([&] { store(not_null(engine, "engine")->view_size(), width, height); });
}

midview_status midview_read_view(midview_engine* engine, const midview_output_image* to) {
    return status_of([&] { not_null(engine, "engine")->read_view(colour_image<OutputImage>(to)); });
}

midview_status midview_read_occlusions(midview_engine* engine, const midview_output_image* to) {
    return status_of([&] { not_null(engine, "engine")->read_occlusions(colour_image<OutputImage>(to)); });
}

midview_status midview_time_stages(midview_engine* engine, int on) {
    return status_of([&] { not_null(engine, "engine")->time_stages(on != 0); });
}

midview_status midview_stage_times(midview_engine* engine, const char** json) {
    return status_of([&] {
        thread_local std::string text;
        text = not_null(engine, "engine")->stage_times();
        *not_null(json, "json") = text.c_str();
    });
}
