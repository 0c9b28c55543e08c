// K4 and K5 from a plan (render/synthesis/plan.hpp), which names the one or two surfaces that each pixel shows.
// Alpha is the occlusion mask: a warp that returns 1 has given up, and the fill paints that pixel instead.

// A plan's pixel is of one of these kinds.
const int kSeenByBoth = 0;  ///< One surface, which both eyes see.
const int kLayered = 1;     ///< A surface that one eye sees, or a mixture of two surfaces.
const int kHole = 2;        ///< Neither eye sees it, so it borrows from the background beside it.

FN float low_byte(int word) {
    return float(word & 255) / 255.0f;
}

FN float high_byte(int word) {
    return low_byte(word >> 8);
}

FN vec3 surface_colour(Colours left, Colours right, IN(Views) views, IN(View) view, ivec2 pixel, int disparity,
                       float share_of_right) {
    vec2 columns = eye_columns(view, float(pixel.x), in_pixels(disparity));
    return mix(eye_colour(left, views, columns.x, pixel.y), eye_colour(right, views, columns.y, pixel.y), share_of_right);
}

FN vec4 planned_warp(Colours left, Colours right, Plan plan, IN(Views) views, IN(View) view, ivec2 pixel) {
    ivec4 entry = fetch(plan, view.plan_corner + pixel);
    if (entry.w >> 8 != kSeenByBoth) return vec4(1.0f);
    return vec4(surface_colour(left, right, views, view, pixel, entry.x, low_byte(entry.z)), 0.0f);
}

/// Each row borrows from a column of its own, so a hole is smoothed down its columns, or it would look combed.
FN vec3 hole_colour(Colours left, Colours right, Plan plan, IN(Views) views, IN(View) view, ivec2 pixel) {
    vec4 sum = vec4(0.0f);
    for (int offset = -2; offset <= 2; ++offset) {
        int y = clamp(pixel.y + offset, 0, views.window.y - 1);
        ivec4 entry = fetch(plan, view.plan_corner + ivec2(pixel.x, y));
        if (entry.w >> 8 != kHole) continue;
        vec3 borrowed = surface_colour(left, right, views, view, ivec2(pixel.x + entry.y, y), entry.x, low_byte(entry.z));
        sum += vec4(borrowed, 1.0f) * float(3 - abs(offset));
    }
    return vec3(sum) / sum.w;
}

FN vec4 planned_fill(Colours left, Colours right, Plan plan, IN(Views) views, IN(View) view, ivec2 pixel) {
    ivec4 entry = fetch(plan, view.plan_corner + pixel);
    if (entry.w >> 8 == kHole) return vec4(hole_colour(left, right, plan, views, view, pixel), 1.0f);
    vec3 colour = surface_colour(left, right, views, view, pixel, entry.x, low_byte(entry.z));
    if (low_byte(entry.w) > 0.0f) {
        vec3 second = surface_colour(left, right, views, view, pixel, entry.y, high_byte(entry.z));
        colour = mix(colour, second, low_byte(entry.w));
    }
    return vec4(colour, 1.0f);
}
