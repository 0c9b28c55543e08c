// The demo scene as a host program would hold it.
#pragma once

#include <midview/midview.hpp>

#include "media/demo/demo_scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {

inline constexpr Size kFootage{192, 108};

inline const DemoScene& footage() {
    static const DemoScene scene(kFootage, {-3, 12});
    return scene;
}

inline Image<Rgb> true_view(float position, double seconds = 0) {
    Image<Rgb> view(kFootage);
    footage().draw(seconds, {position}, view);
    return view;
}

inline InputImage input(const Image<Rgb>& image) {
    return {image.data(), image.width(), image.height()};
}

inline Engine quiet_engine(const Device& device = Device::cpu()) {
    Engine engine;
    engine.set_message_handler(nullptr);
    engine.set("backend", device.is_cuda() ? "cuda" : "cpu");
    return engine;
}

inline void submit_footage(Engine& engine, double seconds = 0, Engine::Shot shot = Engine::Shot::starts) {
    engine.submit(input(true_view(0, seconds)), input(true_view(1, seconds)), shot, seconds);
}

inline Image<Rgb> view_of(Engine& engine) {
    const auto [width, height] = engine.view_size();
    Image<Rgb> view({width, height});
    engine.read_view({view.data(), width, height});
    return view;
}

inline Image<float> disparity_of(Engine& engine, Engine::Eye eye = Engine::Eye::left) {
    const auto [width, height] = engine.eye_size();
    Image<float> map({width, height});
    engine.read_disparity({map.data(), width, height}, eye);
    return map;
}

template <class Call>
::testing::AssertionResult fails(Call call, std::string_view words,
                                 Exception::Kind kind = Exception::Kind::invalid_call) {
    try {
        call();
    } catch (const Exception& failure) {
        const bool as_expected = failure.kind() == kind && std::string_view(failure.what()).find(words) != words.npos;
        return ::testing::AssertionResult(as_expected) << "kind " << int(failure.kind()) << ": " << failure.what();
    }
    return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace midview
