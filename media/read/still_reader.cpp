// The PictureReader for a still or a numbered sequence of stills.
#include <climits>

#include "media/file_names.hpp"
#include "media/formats/still_decoder.hpp"
#include "media/read/reader.hpp"

namespace midview {
namespace {

class StillReader : public PictureReader {
public:
    StillReader(const std::string& input, PictureBounds bounds, const SourceSettings& settings)
        : files_(input), bounds_(bounds) {
        const bool alternating = bounds.both_eyes && settings.layout == Layout::frames;
        const std::int64_t files_per_frame = alternating ? 2 : 1;
        files_.require_no_gap(files_per_frame * settings.frames.first,
                              files_per_frame * settings.frames.end.value_or(INT_MAX));
        info.name = input;
        info.rate = settings.sequence_rate;
        info.frame_count = files_.count();
        info.first_number = files_.numbers.front();
        info.still = !files_.numbered;
        info.files = files_.existing_files();
    }

    std::optional<DecodedPicture> read() override {
        if (next_ >= files_.count()) return std::nullopt;
        DecodedStill still = decode_still(files_.file(next_), bounds_);
        const Raster raster(std::move(still.views[0]));
        DecodedPicture picture{.raster = raster, .upright = {raster.size}, .tag = still.tag};
        if (still.views.size() > 1) picture.second_view = Raster(std::move(still.views[1]));
        picture.time = double(next_++) / info.rate;
        picture.duration = 1 / info.rate;
        return picture;
    }

    void seek(std::int64_t index) override { next_ = index; }

private:
    FileSequence files_;
    PictureBounds bounds_;
    std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<PictureReader> open_stills(const std::string& input, PictureBounds bounds, const ReadContext& context) {
    return std::make_unique<StillReader>(input, bounds, context.settings);
}

}  // namespace midview
