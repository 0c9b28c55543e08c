#include "media/read/frame_reader.hpp"

#include <filesystem>

#include "media/file_names.hpp"
#include "media/still.hpp"

namespace midview {
namespace {

std::unique_ptr<PictureReader> open_pictures(const std::string& input, PictureBounds bounds, ReadContext& context) {
    if (input.starts_with("camera:")) return open_camera(input, context);
    std::error_code missing;
    const bool streamed = is_url(input) || std::filesystem::is_fifo(input, missing);
    return names_still(input) && !streamed ? open_stills(input, bounds, context) : open_video(input, bounds, context);
}

}  // namespace

std::unique_ptr<FrameReader> open_frames(const std::vector<std::string>& inputs, ReadContext& context,
                                         const ArrangementGuesser& guess) {
    if (inputs.empty() || inputs.size() > 2) throw UsageError("name one input, or the left and the right");
    if (inputs.size() == 2) {
        auto left = open_pictures(inputs[0], kOneEye, context);
        return open_paired(std::move(left), open_pictures(inputs[1], kOneEye, context));
    }
    if (inputs[0] == "demo") return open_demo(context);
    return open_packed(open_pictures(inputs[0], kBothEyes, context), context, guess);
}

void require_same_size(const std::string& left_name, Size left, const std::string& right_name, Size right) {
    if (left == right) return;
    throw Error("the eyes differ in size: {} is {}x{} and {} is {}x{}; crop or scale them to one size", left_name,
                left.width, left.height, right_name, right.width, right.height);
}

}  // namespace midview
