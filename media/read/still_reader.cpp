// The PictureReader for a still or a numbered sequence of stills.
#include <climits>

#include "media/file_names.hpp"
#include "media/formats/still.hpp"
#include "media/formats/still/converter.hpp"
#include "media/formats/still/decoder.hpp"
#include "media/read/reader.hpp"

namespace midview {
namespace {

class StillReader : public PictureReader {
public:
    StillReader(const std::string& input, PictureBounds bounds, const SourceSettings& settings,
                StillConverter& converter)
        : files_(input), bounds_(bounds), converter_(converter) {
        const bool alternating = bounds.both_eyes && settings.layout == Layout::frames;
        const std::int64_t files_per_frame = alternating ? 2 : 1, first = files_per_frame * settings.frames.first;
        files_.require_no_gap(first, files_per_frame * settings.frames.end.value_or(INT_MAX));
        info.name = input;
        info.rate = settings.sequence_rate;
        info.frame_count = files_.count();
        info.first_number = files_.numbers.front();
        info.still = !files_.numbered;
        info.files = files_.existing_files();
        // The converter must see both eyes' first files before it converts either.
        if (first < files_.count()) decoded_.emplace(first, decode(first));
    }

    std::optional<DecodedPicture> read() override {
        if (next_ >= files_.count()) return std::nullopt;
        const auto ready = decoded_.extract(next_);
        const StoredStill still = ready ? ready.mapped() : decode(next_);
        const std::string file = files_.file(next_);
        const Raster raster(converter_.convert(file, still.views[0]));
        DecodedPicture picture{.raster = raster, .upright = {raster.size}, .tag = still.packing};
        if (still.views.size() > 1) picture.second_view = Raster(converter_.convert(file, still.views[1]));
        picture.time = double(next_++) / info.rate;
        picture.duration = 1 / info.rate;
        picture.projection = still.projection;
        picture.convergence = still.convergence;
        picture.metadata =
            std::make_shared<PhotoMetadata>(PhotoMetadata{converter_.profile(), still.views[0].exif.values});
        return picture;
    }

    void seek(std::int64_t index) override { next_ = index; }

private:
    StoredStill decode(std::int64_t index) {
        StoredStill still = decode_still(files_.file(index), bounds_);
        for (const StoredPicture& view : still.views) converter_.examine(files_.file(index), view);
        return still;
    }

    FileSequence files_;
    PictureBounds bounds_;
    StillConverter& converter_;
    std::map<std::int64_t, StoredStill> decoded_;  ///< The first file by its index, until it is read.
    std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<PictureReader> open_stills(const std::string& input, PictureBounds bounds, ReadContext& context) {
    const SourceSettings& settings = context.settings;
    if (!context.stills) context.stills = std::make_shared<StillConverter>(settings.keep_profile, settings.sample_bits);
    return std::make_unique<StillReader>(input, bounds, settings, *context.stills);
}

}  // namespace midview
