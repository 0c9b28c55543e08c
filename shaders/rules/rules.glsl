// The warp pass (K4) and the fill pass (K5) of the rule-based synthesizer. Its plan names the one or two surfaces that
// each pixel shows. Alpha is the occlusion mask: where the warp returns 1, the fill paints the pixel instead.

// A plan's pixel is of one of these kinds.
const int kSeenByBoth = 0;  ///< One surface, which both eyes see.
const int kLayered = 1;     ///< A surface that one eye sees, or a mixture of two surfaces.
const int kInpaintedInRow = 2;     ///< Neither eye sees the pixel, so it copies the background beside it.
const int kInpaintedInColumn = 3;  ///< Neither eye sees the pixel, so it copies the background above or below it.

MIDVIEW_HD float low_byte(int word) {
    return float(word & 255) / 255.0f;
}

MIDVIEW_HD float high_byte(int word) {
    return low_byte(word >> 8);
}

MIDVIEW_HD vec3 surface_colour(Colours left, Colours right, CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel, int disparity,
                       float share_of_right) {
    vec3 at = eye_pixels(views, view, pixel, in_pixels(disparity));
    return mix(eye_colour(left, views, at.x, at.z), eye_colour(right, views, at.y, at.z), share_of_right);
}

MIDVIEW_HD vec4 rules_warp(Colours left, Colours right, PlanTexture plan, CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel) {
    ivec4 entry = fetch(plan, view.plan_corner + pixel);
    if (entry.w >> 8 != kSeenByBoth) return vec4(1.0f);
    return vec4(surface_colour(left, right, views, view, pixel, entry.x, low_byte(entry.z)), 0.0f);
}

/// Inpaints a disocclusion. Each row or column copies from a place of its own, so five are averaged to avoid combing.
MIDVIEW_HD vec3 inpainted_colour(Colours left, Colours right, PlanTexture plan, CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel,
                                 int kind) {
    ivec2 along = kind == kInpaintedInRow ? ivec2(1, 0) : ivec2(0, 1);
    vec4 sum = vec4(0.0f);
    for (int offset = -2; offset <= 2; ++offset) {
        ivec2 beside = clamp(pixel + offset * (1 - along), ivec2(0), views.window - 1);
        ivec4 entry = fetch(plan, view.plan_corner + beside);
        if (entry.w >> 8 != kind) continue;
        vec3 copied = surface_colour(left, right, views, view, beside + entry.y * along, entry.x, low_byte(entry.z));
        sum += vec4(copied, 1.0f) * float(3 - abs(offset));
    }
    return vec3(sum) / sum.w;
}

MIDVIEW_HD vec4 rules_fill(Colours left, Colours right, PlanTexture plan, CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel) {
    ivec4 entry = fetch(plan, view.plan_corner + pixel);
    int kind = entry.w >> 8;
    if (kind >= kInpaintedInRow) return vec4(inpainted_colour(left, right, plan, views, view, pixel, kind), 1.0f);
    vec3 colour = surface_colour(left, right, views, view, pixel, entry.x, low_byte(entry.z));
    if (low_byte(entry.w) > 0.0f) {
        vec3 second = surface_colour(left, right, views, view, pixel, entry.y, high_byte(entry.z));
        colour = mix(colour, second, low_byte(entry.w));
    }
    return vec4(colour, 1.0f);
}
