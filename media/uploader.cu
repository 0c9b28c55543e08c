#include "media/uploader.hpp"

#include "core/for_each_pixel.hpp"
#include "core/trace.hpp"

namespace midview {
namespace {

struct UnpackRgb {
    ImageView<const Rgb> packed;
    ImageView<Rgba> eye;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Rgb pixel = packed(x, y);
        eye(x, y) = {pixel.r, pixel.g, pixel.b, 255};
    }
};

}  // namespace

StereoPair Uploader::upload(const StereoFrame& frame) {
    const TraceScope scope(device_, "upload");
    const Size size = frame.left.size();
    for (int eye : {0, 1}) {
        copy(device_, eye == 0 ? frame.left : frame.right, packed_[eye].resize(device_, size));
        for_each_pixel(device_, size, UnpackRgb{packed_[eye], eyes_[eye].resize(device_, size)});
    }
    return {eyes_[0], eyes_[1]};
}

}  // namespace midview
