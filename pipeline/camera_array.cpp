#include "pipeline/camera_array.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "rig/array/survey.hpp"

namespace midview {
namespace {

/// Neighbours that do not match are given up after this many frames in which others do.
constexpr int kMostPartialSurveys = 30;

Eye transposed(Eye eye) {
    Lattice& lattice = eye.lattice;
    lattice = {{lattice.size.height, lattice.size.width}, lattice.origin, lattice.down, lattice.across};
    return eye;
}

}  // namespace

void CameraArray::take(const Input& input, const RigSettings& settings) {
    if (input == input_ && settings == settings_) return;
    const bool same_cameras = input_ && input_->array->names == input->array->names &&
                              input_->array->grid == input->array->grid && input_->size == input->size &&
                              settings == settings_;
    release();
    if (!same_cameras) partial_surveys_ = 0;
    if (!same_cameras || (!geometry_.measured && partial_surveys_ < kMostPartialSurveys)) survey(*input, settings);
    input_ = input;
    settings_ = settings;
}

void CameraArray::release() {
    input_ = nullptr;
    views_.clear();
}

void CameraArray::survey(const DecodedFrame& input, const RigSettings& settings) {
    const ArrayViews& array = *input.array;
    if (!settings.calibration.empty())
        throw UsageError("--calibration describes two cameras; those of --cameras are measured");
    if (array.is_rendered) {
        geometry_ = ArrayGeometry::regular(array.grid);
        geometry_.measured = true;
        return;
    }
    const TraceScope scope(device_, "features");
    const auto picture = [&](int camera, bool turned) {
        const Eye& eye = array.views[camera];
        return turned ? uploader_.upload(transposed(eye), {input.size.height, input.size.width})
                      : uploader_.upload(eye, input.size);
    };
    geometry_ = survey_array(device_, {array.grid, array.names, picture}, settings);

    const auto matched = [](const ArrayCamera& camera) { return camera.inliers > 0; };
    if (geometry_.measured || std::ranges::none_of(geometry_.cameras, matched) || partial_surveys_++ > 0) return;
    const auto unmatched = std::find_if_not(geometry_.cameras.begin() + 1, geometry_.cameras.end(), matched);
    warn("{} does not match the camera before it, so it cannot be aligned; are they neighbours?",
         array.names[unmatched - geometry_.cameras.begin()]);
}

SourceView CameraArray::view(int camera) {
    if (const auto found = views_.find(camera); found != views_.end()) return found->second;
    const ArrayCamera& measured = geometry_.cameras[camera];
    const SharedImage<Rgba> uploaded = uploader_.upload(input_->array->views[camera], input_->size);
    const EyeCorrection correction{
        {measured.to_array.inverse(), {}}, measured.colour, settings_.resampling, border_fill(camera)};
    return views_[camera] = {.camera = measured.place, .colour = remap_eye(device_, uploaded, correction, corrected_)};
}

/// What a moved camera does not cover is filled from the nearest one of its row that is not moved.
BorderFill CameraArray::border_fill(int camera) {
    const std::vector<ArrayCamera>& cameras = geometry_.cameras;
    const int columns = geometry_.grid.width;
    for (int distance = 1; distance < columns && cameras[camera].to_array != Homography{}; ++distance) {
        for (const int other : {camera - distance, camera + distance}) {
            if (other < 0 || other / columns != camera / columns || cameras[other].to_array != Homography{}) continue;
            return {view(other).colour,
                    int(std::lround(geometry_.typical_disparity * (cameras[camera].place.x - cameras[other].place.x)))};
        }
    }
    return {};
}

Frame CameraArray::pair(int left) {
    Frame frame(view(left).colour, view(left + 1).colour);
    frame.views = {view(left), view(left + 1)};
    const int column = left % geometry_.grid.width;
    if (column > 0) frame.neighbours[0] = view(left - 1);
    if (column + 2 < geometry_.grid.width) frame.neighbours[1] = view(left + 2);
    frame.optics = input_->optics;
    frame.time = input_->time;
    frame.starts_shot = input_->starts_shot;
    return frame;
}

std::string CameraArray::pair_name(int left) const {
    return fmt::format("{} and {}", input_->array->names[left], input_->array->names[left + 1]);
}

RigSettings settings_for_pair(RigSettings settings) {
    settings.alignment = Alignment{};
    settings.colour = ColourMatch{};
    settings.flip = Flip{};
    settings.bars = settings.bars.value_or(Bars{});
    return settings;
}

}  // namespace midview
