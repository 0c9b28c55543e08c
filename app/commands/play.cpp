// midview play: the live window.
#include <algorithm>
#include <filesystem>

#include "app/command.hpp"
#include "app/export/export_command.hpp"
#include "app/run_options.hpp"
#include "app/window/screen/prime_offload.hpp"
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
        options.group("Output");
        options
            .text("output", output_, "OUT", "Also send the picture to - for stdout, a named pipe, a URL or /dev/videoN")
            .letter = 'o';
        options.needing({"-o", [this] { return !output_.empty(); }}, [&] { sink_.declare_live(options); });
    }

    void run(const Arguments& arguments) override {
        Settings& settings = run_.settings;
        Arguments inputs = arguments.empty() ? Arguments{"demo"} : arguments;
        if (std::error_code missing; inputs.size() == 1 && inputs[0] != "demo" && !settings.source.cameras &&
                                     std::filesystem::is_directory(inputs[0], missing)) {
            inputs = photographs_in(inputs[0]).front().files;  // Page Down leads to the others.
        }
        // Without arguments the demo sweeps its viewpoint, to show what the program does.
        if (arguments.empty() && settings.render.viewpoint() == RenderSettings{}.viewpoint() && window_.head == "off" &&
            settings.render.display.kind == Display::view) {
            settings.render.sweep = true;
            // It stays as it is drawn, so that it can be compared with its true views.
            if (!typed.contains("auto-depth")) settings.render.display.auto_depth = AutoDepth::multi_view;
        }
        resolve(settings);  // Contradictory settings are refused before a window opens.
        if (!window_.screenshot.empty()) require_still_name(window_.screenshot);

        if (prime_offload_applies()) request_prime_offload();
        catch_interrupts();
        run_.start_trace(inputs);
        const Device device = open_device(settings.backend);
        std::unique_ptr<Source> source = open_input(inputs, settings, device);
        if (gl_should_match(source->info())) {
            notice("matching in OpenGL with --preset fast, since CUDA is not available: {}", detect_cuda().obstacle);
            settings.backend.backend = Backend::gl;
            settings.apply(Preset::fast);
        }
        // A paused video counts as a still, so `auto` may yet use the networks.
        const ResolvedSettings at_rest =
            resolve(settings, {.on_cuda = device.is_cuda(), .still = true, .eye = source->info().eye});
        if (!output_.empty()) idle_flags.report(Lacking().in_output(output_));
        idle_flags.report(Lacking().in_input(source->info()).in_settings(at_rest, true));
        if (!window_.screenshot.empty()) {
            std::vector<std::string> read = source->info().files;
            read.push_back(window_.truth);
            check_output(window_.screenshot, read);
        }
        std::unique_ptr<LiveOutput> output;
        if (!output_.empty())
            output = std::make_unique<LiveOutput>(output_, sink_, source->info(), device, settings.render.display);
        run_window({settings,
                    window_,
                    {inputs, device, std::move(source)},
                    GroundTruth(window_.truth),
                    HeadTracker(window_.head),
                    run_.take_trace(),
                    std::move(output)});
    }

private:
    /// Returns whether to match in OpenGL: the machine has a GPU but no CUDA, the input moves, and the user has not
    /// chosen how to match. The device is the CPU either way.
    bool gl_should_match(const SourceInfo& source) const {
        const Settings& settings = run_.settings;
        const bool left_open = !typed.contains("preset") && !typed.contains("config") && !typed.contains("synthesis") &&
                               settings.backend == BackendSettings{} && settings.stereo == RunOptions().settings.stereo;
        if (!left_open || source.still || !detect_cuda().cards.empty()) return false;
        return !std::ranges::all_of(gl::list_adapters(), &gl::Adapter::software);
    }

    RunOptions run_;
    WindowOptions window_;
    std::string output_;
    SinkSettings sink_;
};

const bool kRegistered = register_command<PlayCommand>({.name = "play",
                                                        .summary = "Show an input, or the demo scene, in a live window",
                                                        .arguments = "[INPUT [RIGHT]]",
                                                        .min_arguments = 0,
                                                        .max_arguments = 2});

}  // namespace
}  // namespace midview
