#include "app/window/ui/canvas.hpp"

#include <algorithm>
#include <cmath>

#include "app/window/ui/overlays.hpp"

namespace midview::ui {
namespace {

constexpr float kLargestScale = 32;
constexpr float kZoomPerNotch = 1.25f;
/// A drag across the whole area moves the camera by this many baselines.
constexpr float kDragReach = 2;
/// A drag that ends this near the baseline snaps to it, where views are drawn fastest and best.
constexpr float kBaselineSnap = 0.04f;
constexpr float kBaselinesPerNotch = 0.25f;
/// A box with a side shorter than this many of the picture's pixels is taken for a slip of the hand.
constexpr int kSmallestBoxSide = 4;

}  // namespace

void Canvas::lay_out(Box box, Rect window) {
    density_ = ImGui::GetIO().DisplayFramebufferScale.x;
    const auto pixels = [&](float units) { return int(std::lround(units * density_)); };
    area_ = {pixels(box.corner.x), pixels(box.corner.y), std::max(pixels(box.size.x), 1),
             std::max(pixels(box.size.y), 1)};

    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    begin_fixed("canvas", box, ImGuiWindowFlags_NoBackground);
    ImGui::PopStyleVar();
    if (const TextureView shown = presenter_.pictures().set().shown) {
        if (std::exchange(picture_, shown.size) != shown.size) fit();
        place();
        draw_picture_overlays(choices_, presenter_, box, picture_box(), placement_.scale);
        // Where items overlap, ImGui gives the mouse to the first.
        if (choices_.options.controls) cut_out_bar(choices_, presenter_, captures_, box);
        if (choices_.held && !choices_.difference) drag_wipe(box);
        follow_mouse(box);
    }
    draw_messages(player_, presenter_, notices_, box);
    ImGui::End();
    presenter_.area = {area_.size(), pixels(float(window.x)) + placement_.x, pixels(float(window.y)) + placement_.y};
}

void Canvas::fit() {
    scale_.reset();
    pan_ = {};
}

float Canvas::fitted_scale() const {
    const PictureRequest& request = presenter_.pictures().request();
    const Display kind = request.settings.render.display.kind;
    // An interleaved picture must stay unscaled, unless this window only previews it for a panel or another monitor.
    const bool in_use = is_interleaved(kind) && !presenter_.monitor_output();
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
    const auto clamp_pan = [&](float& pan, int picture, int area) {
        const float spare = std::max(float(picture) * scale - float(area), 0.0f) / 2;
        pan = std::clamp(pan, -spare, spare);
    };
    clamp_pan(pan_.x, picture_.width, area_.width);
    clamp_pan(pan_.y, picture_.height, area_.height);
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
    const float x = picture.at(choices_.wipe, 0).x;
    ImGui::SetCursorScreenPos({x - em(0.6f), box.corner.y});
    ImGui::InvisibleButton("wipe", {em(1.2f), std::max(box.size.y, 1.0f)});
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (!ImGui::IsItemActive()) return;
    choices_.wipe = std::clamp((ImGui::GetMousePos().x - picture.corner.x) / picture.size.x, 0.0f, 1.0f);
}

void Canvas::follow_mouse(Box box) {
    ImGui::SetCursorScreenPos(box.corner);
    ImGui::InvisibleButton(
        "picture", {std::max(box.size.x, 1.0f), std::max(box.size.y, 1.0f)},
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    if (ImGui::IsItemActivated()) begin_gesture();
    if (ImGui::IsItemActive()) continue_gesture(box);
    if (ImGui::IsItemDeactivated()) end_gesture();
    const ImVec2 from_middle = ImGui::GetMousePos() - box.at(0.5f, 0.5f);
    pointer_.reset();
    if (!ImGui::IsItemHovered()) return;
    pointer_ = Point{2 * from_middle.x / box.size.x, 2 * from_middle.y / box.size.y};
    if (choices_.options.controls && !ImGui::IsItemActive()) describe_point(box);
    follow_wheel(box);
}

void Canvas::begin_gesture() {
    pixel_at_press_ = pointed_pixel();
    viewpoint_at_press_ = player_.viewpoint();
    look_at_press_ = choices_.settings.rig.look;
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        gesture_ = Gesture::pan;
    } else if (ImGui::GetIO().KeyShift || choices_.awaits_box) {
        gesture_ = Gesture::box;
        presenter_.await_box();
    } else {
        gesture_ = Gesture::click;
    }
}

void Canvas::continue_gesture(Box box) {
    if (gesture_ == Gesture::click && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        const bool spherical = presenter_.pictures().rig_report().projection.is_spherical();
        gesture_ = spherical && !ImGui::GetIO().KeyCtrl ? Gesture::aim : Gesture::drag;
    }
    if (gesture_ == Gesture::drag) {
        drag_viewpoint(ImGui::GetMouseDragDelta() * (1 / box.size.x));
    } else if (gesture_ == Gesture::aim) {
        aim_window(ImGui::GetMouseDragDelta() * (1 / picture_box().size.x));
    } else if (gesture_ == Gesture::pan && !ImGui::IsItemActivated()) {
        pan_ = pan_ + ImGui::GetIO().MouseDelta * density_;
    } else if (gesture_ == Gesture::box && choices_.awaits_box) {  // Esc cancels a box.
        outline(drawn_box());
    }
}

/// `moved` is in widths of the area.
void Canvas::drag_viewpoint(ImVec2 moved) {
    const Camera& from = viewpoint_at_press_;
    const float down = from.y + kDragReach * moved.y;
    choices_.move_viewpoint({from.x + kDragReach * moved.x, std::abs(down) < kBaselineSnap ? 0 : down, from.z});
}

/// Turns the flat window of a sphere so that the scene follows the pointer. `moved` is in widths of the picture.
void Canvas::aim_window(ImVec2 moved) {
    const auto turned = [&](float from, float share, Limits limits) {
        return std::clamp(std::round(10 * (from + share * look_at_press_.field_of_view)) / 10, float(limits.min),
                          float(limits.max));
    };
    choices_.settings.rig.look.yaw = turned(look_at_press_.yaw, -moved.x, Look::kYaw);
    choices_.settings.rig.look.pitch = turned(look_at_press_.pitch, moved.y, Look::kPitch);
}

void Canvas::end_gesture() {
    if (gesture_ == Gesture::box && choices_.awaits_box) {
        const Rect part = drawn_box();
        if (std::min(part.width, part.height) >= kSmallestBoxSide) presenter_.cut_out(part);
    } else if (gesture_ == Gesture::click && presenter_.pictures().request().layer == Layer::picture) {
        const ImVec2 pixel = pixel_at_press_;
        if (const auto point = presenter_.pictures().probe(int(std::floor(pixel.x)), int(std::floor(pixel.y)))) {
            presenter_.converge_on(point->disparity);
        }
    }
}

void Canvas::follow_wheel(Box box) {
    const ImGuiIO& io = ImGui::GetIO();
    if (io.MouseWheel == 0) return;
    if (io.KeyCtrl) {
        Camera camera = player_.viewpoint();
        camera.z += kBaselinesPerNotch * io.MouseWheel;
        return choices_.move_viewpoint(camera);
    }
    // The zoom keeps the point under the pointer in place.
    const ImVec2 pointer = (io.MousePos - box.at(0.5f, 0.5f)) * density_;
    pan_ = pan_ - pointer;
    zoom(std::pow(kZoomPerNotch, io.MouseWheel));
    pan_ = pan_ + pointer;
}

ImVec2 Canvas::pointed_pixel() const {
    return (ImGui::GetMousePos() - picture_box().corner) * (density_ / placement_.scale);
}

Rect Canvas::drawn_box() const {
    const auto edge = [](float place, int length) { return int(std::lround(std::clamp(place, 0.0f, float(length)))); };
    const ImVec2 from = pixel_at_press_;
    const ImVec2 to = pointed_pixel();
    const auto [left, right] = std::minmax({edge(from.x, picture_.width), edge(to.x, picture_.width)});
    const auto [top, bottom] = std::minmax({edge(from.y, picture_.height), edge(to.y, picture_.height)});
    return {left, top, right - left, bottom - top};
}

/// Outlines a part of the picture in white on black, which shows on any background.
void Canvas::outline(Rect part) const {
    const auto on_screen = [&](int x, int y) {
        return picture_box().at(float(x) / float(picture_.width), float(y) / float(picture_.height));
    };
    const ImVec2 first = on_screen(part.x, part.y);
    const ImVec2 last = on_screen(part.x + part.width, part.y + part.height);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRect(first, last, kBackdropColour, 0, 0, em(0.25f));
    list.AddRect(first, last, IM_COL32_WHITE, 0, 0, em(0.1f));
}

void Canvas::describe_point(Box box) {
    const int x = int(std::floor(pointed_pixel().x));
    const int y = int(std::floor(pointed_pixel().y));
    if (x < 0 || y < 0 || x >= picture_.width || y >= picture_.height) return;
    std::string line = fmt::format("{}, {}", x, y);
    if (const std::optional<PointInScene> point = presenter_.pictures().probe(x, y)) {
        line += fmt::format("    disparity {:.2f} px", point->disparity);
        if (point->confidence) line += fmt::format("    confidence {:.0f} %", 100 * *point->confidence);
    }
    line += fmt::format("    zoom {:.0f} %", 100 * placement_.scale);
    const Box read_out = caption(line, box.at(0, 1) + ImVec2(em(0.6f), -em(0.6f)), {0, 1});
    const Playback& playback = player_.playback();
    const bool at_rest = !playback.playing || playback.info().still;
    if (at_rest && !choices_.cutting() && choices_.options.layer == Layer::picture) {
        caption("Shift+drag a box to cut out", read_out.at(1, 0) + ImVec2(em(0.3f), 0), {0, 0}, kDimColour);
    }
}

}  // namespace midview::ui
