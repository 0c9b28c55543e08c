// midview disparity: the left eye's dense map, in pixels, in metres or in colour.
#include <algorithm>

#include "app/export/export_command.hpp"
#include "media/file_names.hpp"
#include "media/formats/map_files.hpp"
#include "media/write/output_file.hpp"
#include "rig/calibration/metric_depth.hpp"

namespace midview {
namespace {

/// The base of the exports that take the left eye's disparity map, in host memory.
class MapExport : public Export {
public:
    explicit MapExport(ExportRun& run) : run_(run) {}

    void process(const Pipeline::Input& frame) override {
        analysed_ = {};  // Lets the pipeline reuse its buffers.
        analysed_ = run_.pipeline.analyse(frame, run_.settings);
    }

    void write(const DecodedFrame& frame) override {
        write_map(fetch(analysed_.maps().left, kUnknownDisparity, map_), frame);
    }

    void finish(bool /*at_end_of_source*/) override {}

protected:
    const Pipeline& pipeline() const { return run_.pipeline; }
    const Frame& analysed() const { return analysed_; }

    /// Copies an image of the frame to the host, at the size of the whole eye. Where black bars were cropped, the
    /// pixels get the value `bars`.
    template <class T>
    ImageView<const T> fetch(ImageView<const T> content, T bars, Image<T>& storage) const {
        const Device& device = run_.pipeline.device();
        const ImageView<T> whole = storage.resize(device.staging_memory(), analysed_.size);
        std::fill_n(whole.data, analysed_.size.area(), bars);
        copy(device, content, whole.crop(analysed_.content));
        device.synchronize();
        return whole;
    }

private:
    virtual void write_map(ImageView<const Disparity> map, const DecodedFrame& frame) = 0;

    ExportRun& run_;
    Frame analysed_;
    Image<Disparity> map_;
};

/// Writes the map in false colour, as a picture or a video.
class ColourExport : public MapExport {
public:
    ColourExport(const std::string& output, const SinkSettings& settings, const SourceInfo& source, ExportRun& run)
        : MapExport(run), sink_(output, settings, source, run.pipeline.device()) {}

    void finish(bool at_end_of_source) override { sink_.finish(at_end_of_source); }

private:
    void write_map(ImageView<const Disparity> map, const DecodedFrame& frame) override {
        sink_.write(map.size(), frame,
                    [&](ImageView<Rgb> picture) { colour_disparity(map, analysed().range, picture); });
    }

    Sink sink_;
};

/// Writes disparities in pixels, as one PFM or KITTI PNG file for each frame.
class DisparityExport : public MapExport {
public:
    DisparityExport(std::string output, const SourceInfo& source, ExportRun& run)
        : MapExport(run), output_(std::move(output)), first_number_(source.first_number) {
        check_output(output_, source.files);
    }

protected:
    std::string file_of(const DecodedFrame& frame) const {
        return numbered_or_same(output_, first_number_ + frame.index);
    }

private:
    void write_map(ImageView<const Disparity> map, const DecodedFrame& frame) override {
        write_disparity(file_of(frame), map);
    }

    std::string output_;
    std::int64_t first_number_;
};

/// Writes metres, as a PFM map or a coloured PLY point cloud.
class DepthExport : public DisparityExport {
public:
    using DisparityExport::DisparityExport;

private:
    void write_map(ImageView<const Disparity> map, const DecodedFrame& frame) override {
        if (std::exchange(camera_size_, map.size()) != map.size())
            camera_ = metric_camera(pipeline().rig().calibration());
        const Image<float> depth = metric_depth(map, camera_);
        const std::string file = file_of(frame);
        if (extension_of(file) != ".ply") return write_pfm(file, depth);
        write_whole_file(file, point_cloud_ply(depth, fetch(analysed().pair().left, Rgba{}, colour_), camera_));
    }

    Size camera_size_;
    RectifiedCamera camera_;
    Image<Rgba> colour_;
};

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

    bool draws() const override { return false; }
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
        if (colour_) return std::make_unique<ColourExport>(output, run.sink, source, run);
        if (is_metric(output)) return std::make_unique<DepthExport>(output, source, run);
        return std::make_unique<DisparityExport>(output, source, run);
    }

    bool colour_ = false;
    bool depth_ = false;
};

const bool kRegistered = register_command<DisparityCommand>(
    {"disparity", "Write the left eye's disparity, depth or point cloud", "INPUT [RIGHT] -o OUT", 1, 2});

}  // namespace
}  // namespace midview
