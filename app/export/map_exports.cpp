#include "app/export/map_exports.hpp"

#include <algorithm>

#include "media/file_names.hpp"
#include "media/formats/map_files.hpp"
#include "media/write/output_file.hpp"
#include "rig/calibration/metric_depth.hpp"

namespace midview {
namespace {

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

    /// Brings an image of the scene to the host at the size of the whole eye, with `bars` where black bars were
    /// cropped.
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

/// A file a frame.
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

}  // namespace

std::unique_ptr<Export> export_disparity(const std::string& output, const SourceInfo& source, ExportRun& run) {
    return std::make_unique<DisparityExport>(output, source, run);
}

std::unique_ptr<Export> export_coloured_disparity(const std::string& output, const SinkSettings& settings,
                                                  const SourceInfo& source, ExportRun& run) {
    return std::make_unique<ColourExport>(output, settings, source, run);
}

std::unique_ptr<Export> export_depth(const std::string& output, const SourceInfo& source, ExportRun& run) {
    return std::make_unique<DepthExport>(output, source, run);
}

}  // namespace midview
