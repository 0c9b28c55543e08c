// midview stitch: overlapping photographs to a panorama.
#include <algorithm>
#include <cstdint>

#include "app/command.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/still.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/backend.hpp"
#include "rig/calibration/calibration.hpp"
#include "tools/stitch/stitcher.hpp"

namespace midview {
namespace {

/// Reads the photographs, and throws as soon as their count or their pixels exceed the stitcher's limit.
std::vector<Image<Rgb>> read_pictures(const Arguments& paths, PhotoReader& reader) {
    std::vector<Image<Rgb>> pictures;
    std::size_t pixels = 0;
    require_stitchable(paths.size(), pixels);
    for (const std::string& path : paths) {
        pixels += pictures.emplace_back(reader.read(path)).size().area();
        require_stitchable(paths.size(), pixels);
    }
    return pictures;
}

void report(const Panorama& panorama, const Arguments& paths) {
    for (const int index : panorama.left_out) {
        warn("{} is left out: it overlaps none of the photographs in the panorama", paths[index]);
    }
    if (panorama.measured_k1 != 0) {
        notice("removed a lens distortion of {:.3f}; --distortion 0 leaves it in", panorama.measured_k1);
    }
    notice("stitched {} photographs on a {}", paths.size() - panorama.left_out.size(),
           panorama.projection == PanoramaProjection::planar ? "plane" : "cylinder");
}

class Stitch : public Command {
public:
    void declare(Parameters& options) override {
        settings_.declare(options);
        options.list("calibration", calibration_, "FILE", "The camera's calibration, in place of --distortion");
        output_.declare(options, "The panorama; a PNG, TIFF or WebP is transparent where no photograph reaches");
        options.flag("crop", crop_, "Keep only the largest rectangle that the photographs fill");
        options.number("quality", quality_, {0, 100}, "", "For lossy formats");
        metadata_.declare(options);
        backend_.declare_without_gl(options);
    }

    void run(const Arguments& paths) override {
        if (paths.size() < 2) throw UsageError("a panorama takes two or more photographs");
        if (settings_.distortion && !calibration_.empty()) {
            throw UsageError("--distortion and --calibration both describe the lens; give only one");
        }
        require_still_name(output_.path());
        Arguments inputs = paths;
        inputs.insert(inputs.end(), calibration_.begin(), calibration_.end());
        check_output(output_.path(), inputs);

        PhotoReader reader(metadata_, output_.path());
        const Image<Rgba> panorama = stitch(paths, reader);
        const ImageView<const Rgba> all = panorama;
        write_still(output_.path(), crop_ ? all.crop(largest_opaque_rect(all)) : all, quality_, {reader.metadata()});
    }

private:
    /// Returns the panorama in host memory. The photographs are freed on return, before the panorama is encoded.
    Image<Rgba> stitch(const Arguments& paths, PhotoReader& reader) const {
        const std::vector<Image<Rgb>> pictures = read_pictures(paths, reader);
        const std::vector<StitchInput> photographs = with_lenses(pictures);
        const Device device = open_device(backend_);
        Stitcher stitcher(device);
        const Panorama panorama = stitcher.stitch(photographs, settings_);
        report(panorama, paths);
        return to_host(device, panorama.pixels);
    }

    std::vector<StitchInput> with_lenses(const std::vector<Image<Rgb>>& pictures) const {
        std::vector<StitchInput> photographs;
        for (const Image<Rgb>& picture : pictures) {
            std::optional<Lens> lens;
            if (!photographs.empty() && photographs.back().pixels.size() == picture.size()) {
                lens = photographs.back().lens;
            } else if (!calibration_.empty()) {
                lens = read_lens(calibration_, picture.size());
                if (lens == Lens{})
                    throw Error("{} is for rectified pictures, and holds no lens; leave it out", calibration_.front());
            }
            photographs.push_back({picture, lens});
        }
        return photographs;
    }

    StitchSettings settings_;
    std::vector<std::string> calibration_;
    OutputOption output_;
    bool crop_ = false;
    int quality_ = kDefaultQuality;
    MetadataSettings metadata_;
    BackendSettings backend_;
};

const bool kRegistered = register_command<Stitch>(
    {"stitch", "Join overlapping photographs into a panorama", "IMAGE... -o OUT", 1, SIZE_MAX});

}  // namespace
}  // namespace midview
