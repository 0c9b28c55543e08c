#include "app/window/ui/overlays.hpp"

#include <algorithm>
#include <cmath>

#include "app/window/pictures/layers.hpp"
#include "core/text.hpp"

namespace midview::ui {
namespace {

/// Draws a colour scale with a label at each end. `colour_at` maps 0 to 1 to a colour.
template <class ColourAt>
void draw_colour_bar(Box area, const std::string& low, const std::string& high, ColourAt colour_at) {
    constexpr int kSteps = 32;
    const ImVec2 margin(em(0.6f), em(0.5f));
    const ImVec2 size(em(16), em(3));
    const Box frame = draw_backdrop(size, area.at(1, 1) - ImVec2(em(0.6f), em(0.6f)), {1, 1});
    const Box bar{frame.corner + margin, {size.x - 2 * margin.x, em(0.7f)}};
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (int step = 0; step < kSteps; ++step) {
        const float from = float(step) / kSteps;
        const float to = float(step + 1) / kSteps;
        list.AddRectFilledMultiColor(bar.at(from, 0), bar.at(to, 1), colour_at(from), colour_at(to), colour_at(to),
                                     colour_at(from));
    }
    list.AddText(bar.at(0, 1.4f), kTextColour, low.c_str());
    list.AddText(bar.at(1, 1.4f) - ImVec2(ImGui::CalcTextSize(high.c_str()).x, 0), kTextColour, high.c_str());
}

auto colours_of(const Palette& palette) {
    return [&palette](float share) {
        const Rgba colour = palette[std::size_t(share * float(palette.size() - 1))];
        return IM_COL32(colour.r, colour.g, colour.b, 255);
    };
}

/// Draws the legend of the motion layer. Hue runs clockwise from red on the right, as in colour_motion().
void draw_motion_wheel(Box area) {
    constexpr int kSectors = 48;
    const float radius = em(2);
    const ImVec2 middle = area.at(1, 1) - ImVec2(1, 1) * (radius + em(1.2f));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddCircleFilled(middle, radius + em(0.4f), kBackdropColour);
    list.PrimReserve(3 * kSectors, 3 * kSectors);
    const ImVec2 solid = ImGui::GetFontTexUvWhitePixel();
    for (int sector = 0; sector < kSectors; ++sector) {
        list.PrimVtx(middle, solid, IM_COL32_WHITE);
        for (const int edge : {sector, sector + 1}) {
            const float turn = float(edge % kSectors) / kSectors;
            const float angle = 2 * float(M_PI) * turn;
            list.PrimVtx(middle + ImVec2(std::cos(angle), std::sin(angle)) * radius, solid, ImColor::HSV(turn, 1, 1));
        }
    }
}

void draw_layer_legend(Pictures& pictures, Box area) {
    const DisparityRange range = pictures.rig_report().range;
    if (pictures.set().psnr_between) {
        return draw_colour_bar(area, "the same", fmt::format("{} levels apart", kFullErrorLevels),
                               colours_of(error_palette()));
    }
    switch (pictures.request().layer) {
        case Layer::disparity:
            return draw_colour_bar(area, fmt::format("far, {} px", range.min), fmt::format("near, {} px", range.max),
                                   colours_of(disparity_palette()));
        case Layer::confidence:
            return draw_colour_bar(area, "filled in", "certain",
                                   [](float share) { return ImU32(ImColor(share, share, share)); });
        case Layer::error:
            return draw_colour_bar(area, "exact", fmt::format("{} levels off", kFullErrorLevels),
                                   colours_of(error_palette()));
        case Layer::motion:
            return draw_motion_wheel(area);
        default:
            return;
    }
}

std::string with_score(const std::string& label, const Figures& figures) {
    return figures.psnr ? label + "  " + score_text(figures) : label;
}

void draw_wipe(const Pictures& pictures, Box area, Box picture, bool with_scores) {
    const PictureSet& set = pictures.set();
    const float x = std::floor(picture.at(pictures.request().wipe, 0).x);
    const float top = std::max(picture.corner.y, area.corner.y);
    const float bottom = std::min(picture.at(0, 1).y, area.at(0, 1).y);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddLine({x, top}, {x, bottom}, IM_COL32_WHITE, em(0.1f));
    list.AddCircleFilled({x + 0.5f, (top + bottom) / 2}, em(0.5f), IM_COL32_WHITE);
    caption(with_score("A: held", with_scores ? set.held_figures : Figures{}), {x - em(0.5f), top + em(0.6f)}, {1, 0});
    caption(with_score("B: current", with_scores ? set.figures : Figures{}), {x + em(0.5f), top + em(0.6f)}, {0, 0});
}

/// Draws a line from each match's place in the left eye to its place in the right, so that a misaligned rig shows as
/// sloping lines.
void draw_matches(const RigReport& report, Box picture) {
    const Rect content = report.content;
    if (content.size().empty()) return;
    const auto place = [&](Point point) {
        return picture.at((float(point.x) + 0.5f - float(content.x)) / float(content.width),
                          (float(point.y) + 0.5f - float(content.y)) / float(content.height));
    };
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const RigMatch& match : report.matches) {
        const ImU32 colour = match.inlier ? IM_COL32(80, 255, 120, 255) : IM_COL32(255, 80, 70, 160);
        const ImVec2 dot(em(0.12f), em(0.12f));
        list.AddLine(place(match.left), place(match.right), colour, em(0.07f));
        list.AddRectFilled(place(match.left) - dot, place(match.left) + dot, colour);
    }
}

/// Returns what is delaying the picture or spoiling it on its display, or an empty text.
std::string warning(const Player& player, const Presenter& presenter) {
    const Playback& playback = player.playback();
    if (player.opening()) return "Opening…";
    if (playback.stalled()) return fmt::format("Waiting for {}…", printable(playback.info().name));
    return presenter.screen_warning();
}

constexpr float kButtonEms = 5.5f;

bool button(const char* label, const char* help) {
    ImGui::SameLine();
    const bool pressed = ImGui::Button(label, {em(kButtonEms), 0});
    tooltip(help);
    return pressed;
}

void cut_out_buttons(Choices& choices, Presenter& presenter, Captures& captures, float disparity,
                     ImVec2 bottom_centre) {
    const std::string label = fmt::format("Cut-out at {:.1f} px", disparity);
    const ImVec2 margin(em(0.6f), em(0.35f));
    const float width = ImGui::CalcTextSize(label.c_str()).x + 3 * (em(kButtonEms) + ImGui::GetStyle().ItemSpacing.x);
    const Box box = draw_backdrop(ImVec2(width, ImGui::GetFrameHeight()) + margin * 2, bottom_centre, {0.5f, 1});
    ImGui::SetCursorScreenPos(box.corner + margin);
    ImGui::AlignTextToFramePadding();
    text(label);
    if (button("Converge", "Put the subject in the screen's plane, where it stands still in a sweep (Shift+C)")) {
        presenter.converge_on_cut_out();
    }
    if (button("Save", "As the left eye sees it, in a transparent PNG (Shift+X)")) {
        presenter.capture([&presenter, &captures] { captures.save_cut_out(presenter.pictures()); });
    }
    if (button("Clear", "Show the whole picture again (Esc)")) choices.clear_cut_out();
}

}  // namespace

std::string score_text(const Figures& figures) {
    if (!figures.psnr) return "";
    if (std::isinf(*figures.psnr)) return "exact";
    return fmt::format("{:.2f} dB{}", *figures.psnr, figures.is_stand_in ? " stand-in" : "");
}

std::string score_help(const PictureSet& set) {
    if (set.no_truth.empty()) return "The score is the picture's PSNR against the true view. Higher is better.";
    return printable(set.no_truth) +
           " The stand-in is the PSNR of each eye redrawn from the other. It judges the depth alone, and rewards wrong "
           "depth that fits the colours.";
}

void draw_picture_overlays(const Choices& choices, Presenter& presenter, Box area, Box picture, float scale) {
    Pictures& pictures = presenter.pictures();
    const PictureRequest& request = pictures.request();
    if (choices.show_matches && request.layer == Layer::left_eye) draw_matches(pictures.rig_report(), picture);
    // With the controls, the scores stand in a row under the picture.
    if (request.held && !request.difference) draw_wipe(pictures, area, picture, !choices.options.controls);

    const bool needs_scale_1 =
        request.layer == Layer::picture && must_be_unscaled(request.settings.render.display.kind);
    if (needs_scale_1 && scale != 1 && !presenter.monitor_output() && !choices.cutting()) {
        caption(fmt::format("Scaled preview: this picture works only at {}x{}, pixel for pixel",
                            pictures.set().shown.size.width, pictures.set().shown.size.height),
                area.at(0.5f, 1) - ImVec2(0, em(2.8f)), {0.5f, 1}, kWarningColour, 0.8f * area.size.x);
    }
    if (!choices.options.controls) return;
    draw_layer_legend(pictures, area);
    const ImVec2 top_right = area.at(1, 0) + ImVec2(-em(0.6f), em(0.6f));
    const PictureSet& set = pictures.set();
    if (const std::optional<double> psnr = set.psnr_between) {
        caption(std::isinf(*psnr) ? "A and B are the same" : fmt::format("A against B  {:.2f} dB", *psnr), top_right,
                {1, 0});
    }
    if (request.held || !choices.asks_for_score()) return;
    const float height = set.figures.psnr ? caption(with_score("PSNR", set.figures), top_right, {1, 0}).size.y : 0;
    // The stand-in needs no excuse, unless there is a true view that is not being used.
    if (!set.no_truth.empty() && (!set.figures.psnr || presenter.truth().has_file())) {
        caption(printable(set.no_truth), top_right + ImVec2(0, height * 1.15f), {1, 0}, kDimColour, em(20));
    }
}

void draw_messages(const Player& player, Presenter& presenter, const Notices& notices, Box area) {
    const float wrap_width = std::min(em(40), 0.8f * area.size.x);
    if (!presenter.failure().empty()) {
        caption(printable(presenter.failure()), area.at(0.5f, 0.5f), {0.5f, 0.5f}, kErrorColour, wrap_width);
    } else if (const std::string& absence = presenter.pictures().set().absence; !absence.empty()) {
        caption(printable(absence), area.at(0.5f, 0.5f), {0.5f, 0.5f}, kDimColour, wrap_width);
    }

    ImVec2 next = area.corner + ImVec2(em(0.6f), em(0.6f));
    const auto stack = [&](const std::string& message, ImU32 colour) {
        next.y += caption(message, next, {0, 0}, colour, wrap_width).size.y + em(0.3f);
    };
    if (const std::string message = warning(player, presenter); !message.empty()) stack(message, kWarningColour);
    if (const std::string progress = presenter.pictures().background().progress(); !progress.empty()) {
        stack("Networks on the CPU: " + progress, kTextColour);
    }
    for (const Advice& fault : faults_in(presenter.pictures().rig_report())) stack(fault.text, kWarningColour);
    for (const Notices::Notice& notice : notices.all()) {
        stack(notice.is_error ? notice.text + "  (Esc)" : notice.text, notice.is_error ? kErrorColour : kTextColour);
    }
}

void cut_out_bar(Choices& choices, Presenter& presenter, Captures& captures, Box area) {
    if (!choices.cutting()) return;
    const ImVec2 bottom_centre = area.at(0.5f, 1) - ImVec2(0, em(2.8f));
    const auto say = [&](const char* message, ImU32 colour) {
        caption(message, bottom_centre, {0.5f, 1}, colour, 0.8f * area.size.x);
    };
    const Pictures& pictures = presenter.pictures();
    if (choices.awaits_box) return say("Drag a box around the subject, with a little room to spare", kTextColour);
    if (choices.cut_box != pictures.request().cut_box) return say("Cutting…", kTextColour);
    if (const std::optional<float> disparity = pictures.set().cut_out_disparity)
        return cut_out_buttons(choices, presenter, captures, *disparity, bottom_centre);
    say("Nothing in that box stands out. Shift+drag another, or press Esc.", kWarningColour);
}

}  // namespace midview::ui
