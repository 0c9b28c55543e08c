// What `render` and `disparity` share: every frame of an input, or every photograph of a folder, to files.
#pragma once

#include "app/command.hpp"
#include "app/run_options.hpp"
#include "media/write/sink.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {

/// Whether the name is that of a video or a sequence.
bool holds_many_frames(const std::string& output);

/// A pipeline with the settings that an export runs it with.
struct ExportRun {
    ResolvedSettings settings;
    Pipeline pipeline;
};

/// One output, from its opening to its end. Destroyed without finish(), it keeps the frames that are complete.
class Export {
public:
    virtual ~Export() = default;

    /// Takes a frame through as much of the pipeline as this output needs.
    virtual void process(const Pipeline::Input& frame) = 0;
    /// The result of the last process().
    virtual void write(const DecodedFrame& frame) = 0;
    virtual void finish(bool at_end_of_source) = 0;
    /// Whether it makes many pictures of one frame, and gives each a frame of the trace.
    virtual bool traces_its_pictures() const { return false; }
};

class ExportCommand : public Command {
public:
    void declare(Parameters& options) override;
    void run(const Arguments& arguments) override;

protected:
    /// The help of `-o`.
    virtual std::string output_help() const = 0;
    /// Throws a UsageError for a name of the wrong kind. Called before any work.
    virtual void check_name(const std::string& output) const = 0;
    /// What follows a photograph's stem in a folder's output, given the extension that was asked for, if any.
    virtual std::string name_ending(const std::string& extension) const = 0;
    virtual std::unique_ptr<Export> open(const std::string& output, const SourceInfo& source, ExportRun& run) const = 0;

    const Settings& settings() const { return run_.settings; }
    const SinkSettings& sink_settings() const { return sink_; }

private:
    void export_input(const Arguments& inputs, const std::string& output, const Device& device) const;
    void export_folder(const std::string& folder) const;
    FrameRange frames_to_export(const SourceInfo& source, const std::string& output) const;

    RunOptions run_;
    OutputOption output_;
    SinkSettings sink_;
    int warm_up_frames_ = 30;
    std::string extension_;
};

}  // namespace midview
