// What `render` and `disparity` share: exporting every frame of an input, or every photograph of a folder.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "app/run_options.hpp"
#include "media/file_names.hpp"
#include "media/write/sink.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {

/// A pipeline with the settings that an export runs it with.
struct ExportRun {
    ResolvedSettings settings;
    Pipeline pipeline;
    SinkSettings sink;
};

/// Writes one output. If it is destroyed without finish(), the frames that are complete are kept.
class Export {
public:
    virtual ~Export() = default;

    /// Takes a frame through as much of the pipeline as this output needs.
    virtual void process(const Pipeline::Input& frame) = 0;
    /// Keeps the last result, to mix that share of it into the next. An output of measurements is never mixed.
    virtual void fade_in(float /*share*/) {}
    /// Writes the frame that was last processed, with the timing of `frame`.
    virtual void write(const DecodedFrame& frame) = 0;
    virtual void finish(bool at_end_of_source) = 0;
    /// Returns whether the export makes many pictures of one frame, and starts a frame of the trace for each itself.
    virtual bool traces_its_pictures() const { return false; }
};

/// The base of the commands that export. It reads the input, resumes, warms up, reports progress and handles folders.
class ExportCommand : public Command {
public:
    void declare(Parameters& options) override;
    void run(const Arguments& arguments) override;

protected:
    /// Returns the help text of `-o`.
    virtual std::string output_help() const = 0;
    /// Throws a UsageError if the output is of the wrong kind. It is called before any work starts.
    virtual void check_name(const std::string& output) const = 0;
    /// Returns what follows a photograph's stem in a folder's output. `extension` is empty unless the user gave one.
    virtual std::string name_ending(const std::string& extension) const = 0;
    /// Returns whether the output is made of the input's colours in whatever space they are, and needs no sRGB.
    virtual bool keeps_colour_space() const { return false; }
    virtual std::unique_ptr<Export> open(const std::string& output, const SourceInfo& source, ExportRun& run) const = 0;
    /// Changes the settings for one input and its output, once the input is open.
    virtual void adapt(const std::string& /*output*/, const SourceInfo& /*source*/, Settings& /*settings*/,
                       SinkSettings& /*sink*/) const {}
    /// Makes an output in the folder `output` for each photograph.
    virtual void export_folder(const std::string& folder, const std::string& output);
    /// Returns whether the output shows views, and not the depth alone.
    virtual bool draws() const { return true; }

    const Settings& settings() const { return run_.settings; }
    void export_input(const Arguments& inputs, const std::string& output, const Device& device) const;

private:
    void export_frames(Source& source, const std::string& output, ExportRun& run) const;
    FrameRange frames_to_export(const SourceInfo& source, const std::string& output, OutputKind kind) const;
    int warm_up_start(int first, int next, OutputKind kind) const;

    RunOptions run_;
    OutputOption output_;
    SinkSettings sink_;
    const Parameters* options_ = nullptr;
    std::optional<int> warm_up_frames_;  ///< It is empty for `auto`.
    bool resume_ = false;
    std::string extension_;
    mutable PresetAnnouncer announcer_;
};

/// A photograph of a folder, and the file that it becomes.
struct Conversion {
    std::vector<std::string> inputs;  ///< One file, or the left and the right.
    std::string output;
};

/// Returns the folder's photographs in order of name. Throws an Error if it has none.
std::vector<NamedPhotograph> photographs_in(const std::string& folder);

/// Throws a UsageError if the folder for the outputs is that of the inputs.
void require_another_folder(const std::string& folder, const std::string& output_folder);

/// Returns the folder's photographs in order of name, each with a distinct output whose name ends in `ending`. Creates
/// the output folder.
std::vector<Conversion> plan_folder(const std::string& folder, const std::string& output_folder,
                                    const std::string& ending);

/// Calls `convert` for each photograph. One failure does not stop the others, and at the end one Error names all that
/// failed. A wrong call, an interrupt or a lost device stops the run at once. `finish`, if given, is called after the
/// last photograph unless all have failed.
void convert_each(const std::vector<Conversion>& conversions, const std::string& output_folder,
                  const std::function<void(const Conversion&)>& convert, const std::function<void()>& finish = {});

}  // namespace midview
