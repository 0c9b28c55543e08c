// midview disparity: the left eye's dense map, in pixels, in metres or in colour.
#include "app/export/map_exports.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

class DisparityCommand : public ExportCommand {
public:
    void declare(Parameters& options) override {
        ExportCommand::declare(options);
        options.flag("colour", colour_, "Write a picture or video in false colour, from blue far to red near");
        options.flag("depth", depth_, "Write metres in place of pixels; needs --calibration");
    }

private:
    std::string output_help() const override {
        return "A .pfm, a 16-bit KITTI .png or a .ply point cloud, or a %03d sequence of them";
    }

    bool is_metric(const std::string& output) const { return depth_ || extension_of(output) == ".ply"; }

    void check_name(const std::string& output) const override {
        if (colour_ && depth_) throw UsageError("--colour and --depth exclude each other");
        if (colour_) return require_sink_name(output);
        const std::string extension = extension_of(output);
        if (extension != ".pfm" && extension != ".ply" && (depth_ || extension != ".png")) {
            throw UsageError("cannot write {}: the name must end in {}", output,
                             depth_ ? ".pfm or .ply" : ".pfm, .png or .ply; for a picture or a video add --colour");
        }
        if (is_metric(output) && settings().rig.calibration.empty()) {
            throw UsageError("cannot write {}: metres need the cameras' --calibration", output);
        }
    }

    std::string name_ending(const std::string& extension) const override {
        return !extension.empty() ? extension : colour_ ? ".png" : ".pfm";
    }

    std::unique_ptr<Export> open(const std::string& output, const SourceInfo& source, ExportRun& run) const override {
        if (colour_) return export_coloured_disparity(output, sink_settings(), source, run);
        return is_metric(output) ? export_depth(output, source, run) : export_disparity(output, source, run);
    }

    bool colour_ = false;
    bool depth_ = false;
};

const bool kRegistered = register_command<DisparityCommand>(
    {"disparity", "Write the left eye's disparity, depth or point cloud", "INPUT [RIGHT] -o OUT", 1, 2});

}  // namespace
}  // namespace midview
