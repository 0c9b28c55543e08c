#include "app/run_options.hpp"

#include "app/timing/remedies.hpp"
#include "core/trace/trace_file.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/settings_file.hpp"

namespace midview {

RunOptions::RunOptions() {
    settings.apply(Preset::automatic);
    settings.render.display.choose_comfortable_defaults();
}

RunOptions::~RunOptions() = default;

void RunOptions::declare(Parameters& parameters) {
    const auto load = [this](std::string_view path) {
        config_path_ = path;
        Parameters in_file;
        settings.declare(in_file);
        load_settings(config_path_, in_file);
    };
    parameters.group("Files");
    parameters.custom(
        "config", "FILE.toml", [this] { return config_path_; }, load, "Read settings from a file; flags override it");
    parameters.text("trace", trace_path_, "FILE.json|FILE.csv", "Record the time of every stage of every frame");
    settings.declare(parameters);
}

void RunOptions::start_trace(const std::vector<std::string>& inputs) {
    if (trace_path_.empty()) return;
    std::vector<std::string> read = files_named_by(settings, inputs);
    read.push_back(config_path_);
    check_output(trace_path_, read);
    trace_ = std::make_unique<TraceRecorder>(trace_path_);
    trace_settings(settings);
}

void RunOptions::finish_trace() {
    if (trace_) take_trace()->finish();
}

std::unique_ptr<TraceRecorder> RunOptions::take_trace() {
    return std::move(trace_);
}

std::vector<std::string> files_named_by(Settings settings, const std::vector<std::string>& inputs) {
    Parameters parameters;
    settings.declare(parameters);
    std::vector<std::string> files;
    for (const Parameter& parameter : parameters.all()) {
        if (parameter.kind != Parameter::Kind::text && parameter.kind != Parameter::Kind::list) continue;
        const std::string text = parameter.text();
        for (const std::string_view file : split(text, '\n')) files.emplace_back(file);
    }
    files.insert(files.end(), inputs.begin(), inputs.end());
    return files;
}

}  // namespace midview
