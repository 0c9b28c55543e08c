// What is drawn over the picture. Each function adds to the current ImGui window, which covers `area`.
#pragma once

#include "app/window/presenter.hpp"
#include "app/window/ui/widgets.hpp"

namespace midview::ui {

/// Returns a score as "31.20 dB" or "27.05 dB stand-in", or an empty text if there is none.
std::string score_text(const Figures& figures);
/// Returns what the set's scores mean, for a tooltip.
std::string score_help(const PictureSet& set);

/// Draws the legend, the wipe's line, the rig's matches and the score. `picture` is where the picture lies, and
/// `scale` is how many screen pixels one of its pixels covers.
void draw_picture_overlays(const Choices& choices, Presenter& presenter, Box area, Box picture, float scale);

/// Draws the notices and warnings, and in place of a missing picture the reason why it is missing.
void draw_messages(const Player& player, Presenter& presenter, const Notices& notices, Box area);

/// Lays out the cut-out's prompt or buttons at the bottom of the area, while a box is drawn or awaited.
void cut_out_bar(Choices& choices, Presenter& presenter, Captures& captures, Box area);

}  // namespace midview::ui
