// midview disparity: the left eye's dense map, as numbers or in colour.
#include <algorithm>

#include "app/export/export_command.hpp"
#include "media/disparity_file.hpp"
#include "media/file_names.hpp"
#include "media/output_file.hpp"

namespace midview {
namespace {

/// Fetches each frame's map to the host, at the size of the whole eye: black bars have no disparity.
class MapExport : public Export {
public:
    explicit MapExport(Pipeline& pipeline) : pipeline_(pipeline) {}

    void warm_up(const Pipeline::Frame& frame) override { pipeline_.analyse(frame); }

    void write(const Pipeline::Frame& frame) override {
        const Scene& scene = pipeline_.analyse(frame);
        const Device& device = pipeline_.device();
        const ImageView<Disparity> map = map_.resize(device.staging_memory(), scene.frame);
        std::fill_n(map.data, scene.frame.area(), kUnknownDisparity);
        copy(device, scene.disparity.left, map.crop(scene.content));
        device.synchronize();
        write_map(map, scene, *frame);
    }

    void finish(bool /*at_end_of_source*/) override {}

private:
    virtual void write_map(ImageView<const Disparity> map, const Scene& scene, const StereoFrame& frame) = 0;

    Pipeline& pipeline_;
    Image<Disparity> map_;
};

class NumberExport : public MapExport {
public:
    NumberExport(std::string output, const SourceInfo& source, Pipeline& pipeline)
        : MapExport(pipeline), output_(std::move(output)), first_number_(source.first_number) {
        check_output(output_, source.files);
    }

private:
    void write_map(ImageView<const Disparity> map, const Scene& /*scene*/, const StereoFrame& frame) override {
        write_disparity(numbered_or_same(output_, first_number_ + frame.index), map);
    }

    std::string output_;
    std::int64_t first_number_;
};

class ColourExport : public MapExport {
public:
    ColourExport(const std::string& output, const SinkSettings& settings, const SourceInfo& source, Pipeline& pipeline)
        : MapExport(pipeline), sink_(output, settings, source, pipeline.device()) {}

    void finish(bool at_end_of_source) override { sink_.finish(at_end_of_source); }

private:
    void write_map(ImageView<const Disparity> map, const Scene& scene, const StereoFrame& frame) override {
        sink_.write(map.size(), frame, [&](ImageView<Rgb> picture) { colour_disparity(map, scene.range, picture); });
    }

    Sink sink_;
};

class DisparityCommand : public ExportCommand {
public:
    void declare(Parameters& options) override {
        ExportCommand::declare(options);
        options.flag("colour", colour_, "Write a picture or video in false colour, from blue far to red near");
    }

private:
    std::string output_help() const override { return "A .pfm or a 16-bit KITTI .png, or a %03d sequence of them"; }

    void check_name(const std::string& output) const override {
        colour_ ? require_sink_name(output) : require_disparity_name(output);
    }

    std::string name_ending(const std::string& extension) const override {
        return !extension.empty() ? extension : colour_ ? ".png" : ".pfm";
    }

    std::unique_ptr<Export> open(const std::string& output, const SourceInfo& source,
                                 Pipeline& pipeline) const override {
        if (colour_) return std::make_unique<ColourExport>(output, sink_settings(), source, pipeline);
        return std::make_unique<NumberExport>(output, source, pipeline);
    }

    bool colour_ = false;
};

const bool kRegistered = register_command<DisparityCommand>(
    {"disparity", "Write the left eye's disparity map", "INPUT [RIGHT] -o OUT", 1, 2});

}  // namespace
}  // namespace midview
