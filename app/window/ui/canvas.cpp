#include "app/window/ui/canvas.hpp"

#include <algorithm>
#include <cmath>

#include "app/window/ui/overlays.hpp"

namespace midview::ui {
namespace {

constexpr float kLargestScale = 32;
constexpr float kZoomPerNotch = 1.25f;
/// How far a drag across the whole area moves the camera, in eye separations.
constexpr float kDragReach = 2;

}  // namespace

void Canvas::lay_out(Box box, Rect window) {
    density_ = ImGui::GetIO().DisplayFramebufferScale.x;
    const auto pixels = [&](float units) { return int(std::lround(units * density_)); };
    area_ = {pixels(box.corner.x), pixels(box.corner.y), std::max(pixels(box.size.x), 1),
             std::max(pixels(box.size.y), 1)};

    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    begin_fixed("canvas", box, ImGuiWindowFlags_NoBackground);
    ImGui::PopStyleVar();
    if (const TextureView shown = viewer_.pictures().set().shown) {
        if (std::exchange(picture_, shown.size) != shown.size) fit();
        place();
        draw_picture_overlays(viewer_, box, picture_box(), placement_.scale, show_matches);
        if (viewer_.held) drag_wipe(box);
        follow_mouse(box);
    }
    draw_messages(viewer_, box);
    ImGui::End();
    viewer_.area = {area_.size(), pixels(float(window.x)) + placement_.x, pixels(float(window.y)) + placement_.y};
}

void Canvas::fit() {
    scale_.reset();
    pan_ = {};
}

float Canvas::fitted_scale() const {
    const PictureRequest& request = viewer_.pictures().request();
    const Display kind = request.settings.render.display.kind;
    // Here an interleaved picture is in use, unless it is only the preview of a panel's or another monitor's.
    const bool in_use = must_be_unscaled(kind) && kind != Display::lenticular && !viewer_.monitor_output();
    return in_use && request.layer == Layer::picture ? 1 : fitting_scale(picture_, area_.size());
}

void Canvas::zoom(float factor) {
    if (picture_.empty()) return;
    const float before = scale_.value_or(fitted_scale());
    const float smallest = std::min(fitted_scale(), 1.0f);
    scale_ = std::clamp(before * factor, smallest, std::max(kLargestScale, before));
    pan_ = pan_ * (*scale_ / before);
}

void Canvas::place() {
    const float scale = scale_.value_or(fitted_scale());
    const auto keep_in_sight = [&](float& pan, int picture, int area) {
        const float spare = std::max(float(picture) * scale - float(area), 0.0f) / 2;
        pan = std::clamp(pan, -spare, spare);
    };
    keep_in_sight(pan_.x, picture_.width, area_.width);
    keep_in_sight(pan_.y, picture_.height, area_.height);
    placement_ = centred(picture_, area_, scale);
    placement_.x += int(pan_.x);
    placement_.y += int(pan_.y);
}

Box Canvas::picture_box() const {
    return {ImVec2(float(placement_.x), float(placement_.y)) * (1 / density_),
            ImVec2(float(picture_.width), float(picture_.height)) * (placement_.scale / density_)};
}

void Canvas::drag_wipe(Box box) {
    const Box picture = picture_box();
    const float x = picture.at(viewer_.wipe, 0).x;
    ImGui::SetCursorScreenPos({x - em(0.6f), box.corner.y});
    ImGui::InvisibleButton("wipe", {em(1.2f), std::max(box.size.y, 1.0f)});
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (!ImGui::IsItemActive()) return;
    viewer_.wipe = std::clamp((ImGui::GetMousePos().x - picture.corner.x) / picture.size.x, 0.0f, 1.0f);
}

void Canvas::follow_mouse(Box box) {
    const ImGuiIO& io = ImGui::GetIO();
    ImGui::SetCursorScreenPos(box.corner);
    const bool clicked = ImGui::InvisibleButton(
        "picture", {std::max(box.size.x, 1.0f), std::max(box.size.y, 1.0f)},
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    if (ImGui::IsItemActivated()) {
        viewpoint_at_press_ = viewer_.viewpoint();
        dragged_ = false;
    }
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        dragged_ = true;
        viewer_.move_viewpoint(viewpoint_at_press_ + kDragReach * ImGui::GetMouseDragDelta().x / box.size.x);
    } else if (ImGui::IsItemActive() && !io.MouseDown[ImGuiMouseButton_Left]) {
        pan_ = pan_ + io.MouseDelta * density_;
    }
    if (!ImGui::IsItemHovered()) return;

    const ImVec2 pixel = (io.MousePos - picture_box().corner) * (density_ / placement_.scale);
    if (io.MouseWheel != 0) {
        // What lies under the pointer stays there.
        const ImVec2 pointer = (io.MousePos - box.at(0.5f, 0.5f)) * density_;
        pan_ = pan_ - pointer;
        zoom(std::pow(kZoomPerNotch, io.MouseWheel));
        pan_ = pan_ + pointer;
    }
    if (pixel.x < 0 || pixel.y < 0 || pixel.x >= float(picture_.width) || pixel.y >= float(picture_.height)) return;
    if (clicked && !dragged_ && ImGui::IsMouseReleased(ImGuiMouseButton_Left)) converge_at(pixel);
    if (viewer_.options.panels && !ImGui::IsItemActive()) describe_point(box, pixel);
}

void Canvas::converge_at(ImVec2 pixel) {
    Pictures& pictures = viewer_.pictures();
    if (pictures.request().layer != Layer::picture) return;
    const std::optional<PointInScene> point = pictures.probe(int(pixel.x), int(pixel.y));
    if (!point) return;
    pictures.pipeline().renderer().converge_on(point->disparity, viewer_.settings.render.display);
    viewer_.notices.tell(fmt::format("converged on a disparity of {:.1f} px; C undoes it", point->disparity));
}

void Canvas::describe_point(Box box, ImVec2 pixel) {
    std::string line = fmt::format("{}, {}", int(pixel.x), int(pixel.y));
    if (const std::optional<PointInScene> point = viewer_.pictures().probe(int(pixel.x), int(pixel.y))) {
        line += fmt::format("    disparity {:.2f} px", point->disparity);
        if (point->confidence) line += fmt::format("    confidence {:.0f} %", 100 * *point->confidence);
    }
    line += fmt::format("    zoom {:.0f} %", 100 * placement_.scale);
    plate(line, box.at(0, 1) + ImVec2(em(0.6f), -em(0.6f)), {0, 1});
}

}  // namespace midview::ui
