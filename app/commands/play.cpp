// midview play: the live window.
#include <algorithm>

#include "app/command.hpp"
#include "app/run_options.hpp"
#include "app/window/window.hpp"
#include "core/cuda_detection.hpp"
#include "core/gl/context.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

class PlayCommand final : public Command {
public:
    void declare(Parameters& options) override {
        run_.declare(options);
        window_.declare(options);
    }

    void run(const Arguments& arguments) override {
        Settings& settings = run_.settings;
        const Arguments inputs = arguments.empty() ? Arguments{"demo"} : arguments;
        // Without arguments the demo sweeps its viewpoint, to show what the program does.
        if (arguments.empty() && settings.render.position == RenderSettings{}.position &&
            settings.render.display.kind == Display::view) {
            settings.render.sweep = true;
        }
        resolve(settings);  // Contradictory settings are refused before a window opens.
        if (!window_.screenshot.empty()) require_still_name(window_.screenshot);

        prefer_nvidia_gl();
        catch_interrupts();
        run_.start_trace(inputs);
        if (gl_should_match()) {
            notice("matching in OpenGL with --preset fast, since CUDA is not available: {}", detect_cuda().obstacle);
            settings.backend.backend = Backend::gl;
            settings.apply(Preset::fast);
        }
        const Device device = open_device(settings.backend);
        std::unique_ptr<Source> source = open_input(inputs, settings, device);
        if (!window_.screenshot.empty()) {
            std::vector<std::string> read = source->info().files;
            read.push_back(window_.truth);
            check_output(window_.screenshot, read);
        }
        run_window(
            {settings, window_, {inputs, device, std::move(source)}, GroundTruth(window_.truth), run_.take_trace()});
    }

private:
    /// Returns whether to match in OpenGL: the machine has a GPU but no CUDA, and the user has not chosen how to match.
    bool gl_should_match() const {
        const Settings& settings = run_.settings;
        const bool left_open = !typed.contains("preset") && !typed.contains("config") && !typed.contains("synthesis") &&
                               settings.backend == BackendSettings{} && settings.stereo == StereoSettings{};
        if (!left_open || !detect_cuda().cards.empty()) return false;
        return !std::ranges::all_of(gl::list_adapters(), &gl::Adapter::software);
    }

    RunOptions run_;
    WindowOptions window_;
};

const bool kRegistered = register_command<PlayCommand>({.name = "play",
                                                        .summary = "Show an input, or the demo scene, in a live window",
                                                        .arguments = "[INPUT [RIGHT]]",
                                                        .min_arguments = 0,
                                                        .max_arguments = 2});

}  // namespace
}  // namespace midview
