#include "app/export/map_exports.hpp"

#include <algorithm>

#include "media/file_names.hpp"
#include "media/formats/map_files.hpp"
#include "media/write/output_file.hpp"
#include "rig/depth.hpp"

namespace midview {
namespace {

class MapExport : public Export {
public:
    explicit MapExport(Pipeline& pipeline) : pipeline_(pipeline) {}

    void process(const Pipeline::Frame& frame) override { pipeline_.analyse(frame); }

    void write(const DecodedFrame& frame) override {
        write_map(fetch(pipeline_.scene().disparity.left, kUnknownDisparity, map_), frame);
    }

    void finish(bool /*at_end_of_source*/) override {}

protected:
    Pipeline& pipeline() const { return pipeline_; }

    /// Brings an image of the scene to the host at the size of the whole eye, with `bars` where black bars were
    /// cropped.
    template <class T>
    ImageView<const T> fetch(ImageView<const T> content, T bars, Image<T>& storage) const {
        const Scene& scene = pipeline_.scene();
        const Device& device = pipeline_.device();
        const ImageView<T> whole = storage.resize(device.staging_memory(), scene.frame);
        std::fill_n(whole.data, scene.frame.area(), bars);
        copy(device, content, whole.crop(scene.content));
        device.synchronize();
        return whole;
    }

private:
    virtual void write_map(ImageView<const Disparity> map, const DecodedFrame& frame) = 0;

    Pipeline& pipeline_;
    Image<Disparity> map_;
};

class ColourExport : public MapExport {
public:
    ColourExport(const std::string& output, const SinkSettings& settings, const SourceInfo& source, Pipeline& pipeline)
        : MapExport(pipeline), sink_(output, settings, source, pipeline.device()) {}

    void finish(bool at_end_of_source) override { sink_.finish(at_end_of_source); }

private:
    void write_map(ImageView<const Disparity> map, const DecodedFrame& frame) override {
        sink_.write(map.size(), frame,
                    [&](ImageView<Rgb> picture) { colour_disparity(map, pipeline().scene().range, picture); });
    }

    Sink sink_;
};

/// A file a frame.
class DisparityExport : public MapExport {
public:
    DisparityExport(std::string output, const SourceInfo& source, Pipeline& pipeline)
        : MapExport(pipeline), output_(std::move(output)), first_number_(source.first_number) {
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

class DepthExport : public DisparityExport {
public:
    using DisparityExport::DisparityExport;

private:
    void write_map(ImageView<const Disparity> map, const DecodedFrame& frame) override {
        if (std::exchange(camera_size_, map.size()) != map.size()) camera_ = metric_camera(pipeline().rig());
        const Image<float> depth = metric_depth(map, camera_);
        const std::string file = file_of(frame);
        if (extension_of(file) != ".ply") return write_pfm(file, depth);
        write_whole_file(file, point_cloud_ply(depth, fetch(pipeline().scene().pair.left, Rgba{}, colour_), camera_));
    }

    Size camera_size_;
    RectifiedCamera camera_;
    Image<Rgba> colour_;
};

}  // namespace

std::unique_ptr<Export> export_disparity(const std::string& output, const SourceInfo& source, Pipeline& pipeline) {
    return std::make_unique<DisparityExport>(output, source, pipeline);
}

std::unique_ptr<Export> export_coloured_disparity(const std::string& output, const SinkSettings& settings,
                                                  const SourceInfo& source, Pipeline& pipeline) {
    return std::make_unique<ColourExport>(output, settings, source, pipeline);
}

std::unique_ptr<Export> export_depth(const std::string& output, const SourceInfo& source, Pipeline& pipeline) {
    return std::make_unique<DepthExport>(output, source, pipeline);
}

}  // namespace midview
