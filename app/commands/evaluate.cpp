// midview evaluate: scores views and disparities against the truth, and tries settings against each other.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/command.hpp"
#include "app/evaluate/results.hpp"
#include "app/export/progress.hpp"
#include "app/run_options.hpp"
#include "core/cached.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "media/read/source.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/settings_file.hpp"

namespace midview {
namespace {

constexpr std::size_t kMostTrials = 10'000;

std::optional<std::pair<int, int>> parse_eyes(std::string_view text) {
    if (trim(text) == "auto") return std::nullopt;
    const std::vector<std::string_view> numbers = split(text, ',');
    if (numbers.size() != 2) throw UsageError("expected auto or two views' numbers, such as 2,4");
    const std::pair eyes(parse_integer(numbers[0], {0, 9999}), parse_integer(numbers[1], {0, 9999}));
    if (eyes.first >= eyes.second) throw UsageError("the left view's number comes first");
    return eyes;
}

/// Returns a name without the characters that a file's name should not hold.
std::string as_file_name(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return std::string_view("/ %:").find(letter) != std::string_view::npos; }, '_');
    return text;
}

class EvaluateCommand : public Command {
public:
    void declare(Parameters& options) override {
        options.group("Evaluation");
        options.text("truth", truth_, "FILE",
                     "For one input: the view from the viewpoint, or its disparity as PFM or KITTI's PNG");
        options.custom(
            "eyes", "auto|LEFT,RIGHT",
            [this] { return eyes_ ? fmt::format("{},{}", eyes_->first, eyes_->second) : "auto"; },
            [this](std::string_view text) { eyes_ = parse_eyes(text); },
            "Which of a scene's numbered views are the input; auto takes those of its disparity, or its ends");
        options.list(
            "vary", variations_, "KEY=A,B,C",
            "Try each of a setting's values, in every combination; separate by semicolons if they hold commas");
        options.flag("json", json_, "Print an array with an object for each scene and combination");
        options.text("csv", csv_, "FILE", "Also write those results for a spreadsheet");
        options.text("chart", chart_, "FILE.svg", "Also draw quality against time");
        options.text("save-best", best_, "FILE.toml", "Save the best combination as a settings file");
        options.text("error-maps", maps_, "FOLDER", "Also draw each scene's errors");
        run_.declare(options);
    }

    void run(const Arguments& arguments) override {
        // A list takes every word up to the next flag, so paths that follow --vary are among its words.
        Arguments paths = arguments;
        const auto is_path = [](const std::string& word) { return word.find('=') == std::string::npos; };
        std::ranges::copy_if(variations_, std::back_inserter(paths), is_path);
        std::erase_if(variations_, is_path);

        std::vector<Trial> trials = make_trials();
        const std::vector<TestScene> scenes = scenes_in(paths);
        prepare_outputs(scenes);
        catch_interrupts();
        run_.start_trace(paths);
        const std::set<std::string> failed = score_all(scenes, trials);
        run_.finish_trace();

        if (!best_of(trials).scenes.empty()) report(trials);
        if (!failed.empty()) throw Error("could not score {}", fmt::join(failed, ", "));
    }

private:
    std::vector<TestScene> scenes_in(const Arguments& paths) const {
        if (paths.empty()) throw UsageError("name a folder of scenes, or one stereo input");
        const auto is_folder = [](const std::string& path) {
            std::error_code missing;
            return std::filesystem::is_directory(path, missing);
        };
        if (run_.settings.source.cameras || std::ranges::none_of(paths, is_folder)) return {scene_of(paths, truth_)};
        if (!truth_.empty()) throw UsageError("--truth goes with one input; a folder of scenes holds its own");
        std::vector<TestScene> scenes;
        for (const std::string& folder : paths)
            std::ranges::move(find_scenes(folder, eyes_), std::back_inserter(scenes));
        // Scenes of one name are told apart by their folders.
        std::multiset<std::string> names;
        for (const TestScene& scene : scenes) names.insert(scene.name);
        for (TestScene& scene : scenes) {
            if (names.count(scene.name) > 1) scene.name = std::filesystem::path(scene.inputs[0]).replace_extension();
        }
        return scenes;
    }

    /// Returns every combination of the varied values, each of which has been checked.
    std::vector<Trial> make_trials() const {
        std::vector<Trial> trials{{{}, run_.settings}};
        for (const std::string& variation : variations_) {
            const std::size_t equals = variation.find('=');
            const std::string key(trim(std::string_view(variation).substr(0, equals), " -"));
            const std::string_view list = std::string_view(variation).substr(equals + 1);
            const std::vector<std::string_view> values =
                split(list, list.find(';') == std::string_view::npos ? ',' : ';');
            if (values.empty()) throw UsageError("--vary {} lists no values", variation);
            if (std::ranges::count(trials[0].varied, key, &std::pair<std::string, std::string>::first) > 0)
                throw UsageError("--vary names {} twice; list its values together", key);
            if (trials.size() * values.size() > kMostTrials)
                throw UsageError("--vary makes more than {} combinations", kMostTrials);
            std::vector<Trial> longer;
            for (const Trial& trial : trials) {
                for (const std::string_view value : values)
                    longer.emplace_back(trial).varied.emplace_back(key, trim(value));
            }
            trials = std::move(longer);
        }
        for (Trial& trial : trials) apply_variations(trial);
        return trials;
    }

    /// Assigns in the order of declaration. A varied preset resets other settings, so typed flags are then assigned
    /// again.
    void apply_variations(Trial& trial) const {
        Parameters parameters;
        trial.settings.declare(parameters);
        std::map<std::string, std::string> values(trial.varied.begin(), trial.varied.end());
        for (const auto& [key, value] : values) {
            if (!parameters.find(key))
                throw UsageError("--vary: there is no setting \"{}\"; the nearest is \"{}\"", key,
                                 nearest_name(key, parameters));
        }
        for (const std::string& flag : values.contains("preset") ? typed : std::set<std::string>()) {
            if (const Parameter* parameter = parameters.find(flag)) values.emplace(flag, parameter->text());
        }
        for (const Parameter& parameter : parameters.all()) {
            if (values.contains(parameter.name)) parameter.assign(values[parameter.name]);
        }
    }

    void prepare_outputs(const std::vector<TestScene>& scenes) const {
        std::vector<std::string> read = files_named_by(run_.settings);
        for (const TestScene& scene : scenes) std::ranges::move(scene.files(), std::back_inserter(read));
        for (const std::string& output : {csv_, chart_, best_}) {
            if (!output.empty()) check_output(output, read);
        }
        if (std::error_code failure;
            !maps_.empty() && !std::filesystem::create_directories(maps_, failure) && failure) {
            throw Error("cannot make the folder {}: {}", maps_, failure.message());
        }
    }

    /// Returns the names of the scenes that failed with any combination. One failure does not stop the others.
    std::set<std::string> score_all(const std::vector<TestScene>& scenes, std::vector<Trial>& trials) const {
        std::set<std::string> failed;
        Cached<BackendSettings, Device> device;
        Progress progress(scenes.size() * trials.size(), "runs");
        for (Trial& trial : trials) {
            const std::string label = trial.varied.empty() ? "" : fmt::format(" {}", trial.label());
            const Device opened =
                device.get(trial.settings.backend, [&] { return open_device(trial.settings.backend); });
            for (const TestScene& scene : scenes) {
                const std::string map_stem =
                    maps_.empty() ? "" : std::filesystem::path(maps_) / as_file_name(scene.name + label);
                trace_mark(scene.name + label);
                try {
                    trial.scenes.emplace_back(scene.name, score_scene(scene, trial.settings, opened, map_stem));
                } catch (const Interrupted&) {
                    throw;
                } catch (const DeviceLost&) {
                    throw;
                } catch (const Error& failure) {
                    if (scenes.size() * trials.size() == 1) throw;
                    warn("{}{}: {}", scene.name, label, failure.what());
                    failed.insert(scene.name);
                }
                progress.advance();
            }
        }
        return failed;
    }

    void report(const std::vector<Trial>& trials) const {
        json_ ? print_results_as_json(trials) : print_table(trials);
        if (!csv_.empty()) write_whole_file(csv_, results_as_csv(trials));
        if (!chart_.empty()) write_whole_file(chart_, draw_quality_chart(trials));
        if (best_.empty()) return;
        Settings winner = best_of(trials).settings;
        Parameters parameters;
        winner.declare(parameters);
        write_whole_file(best_, settings_as_toml(parameters));
    }

    RunOptions run_;
    std::string truth_;
    std::optional<std::pair<int, int>> eyes_;
    std::vector<std::string> variations_;
    bool json_ = false;
    std::string csv_;
    std::string chart_;
    std::string best_;
    std::string maps_;
};

const bool kRegistered = register_command<EvaluateCommand>(
    {"evaluate", "Score views and disparities against the truth, and compare settings", "FOLDER... | INPUT [RIGHT]", 0,
     SIZE_MAX});

}  // namespace
}  // namespace midview
