// K4 and K5 of the classic chain, from a disparity map that was matched in the new view.
// Alpha is the occlusion mask: a warp that returns 1 has given up, and the fill paints that pixel instead.

MIDVIEW_HD float classic_disparity(Disparities map, CONST_REF(Views) views, float column, int y) {
    return in_pixels(fetch(map, ivec2(clamp(int(column), 0, views.eye_width - 1), y)).x);
}

MIDVIEW_HD vec4 classic_warp(Colours left, Colours right, Disparities map, CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel) {
    float x = float(pixel.x);
    vec2 columns = eye_columns(view, x, classic_disparity(map, views, x + view.shift, pixel.y));
    vec3 from_left = eye_colour(left, views, columns.x, float(pixel.y));
    vec3 from_right = eye_colour(right, views, columns.y, float(pixel.y));
    vec2 visibility = in_frame(views, columns);
    bool agree = dot(abs(from_left - from_right), vec3(1.0f)) <= views.occlusion_threshold && visibility.x * visibility.y > 0.0f;
    return vec4(mix(from_left, from_right, eye_nearness(view.position).y), agree ? 0.0f : 1.0f);
}

/// Returns the disparity just inside the widest strip that one eye's frame leaves out, where nothing can be matched. It
/// is the median of three samples.
MIDVIEW_HD float disparity_beside_strip(Disparities map, CONST_REF(Views) views, CONST_REF(View) view, float column, int y) {
    bool on_left = 2.0f * column < float(views.eye_width);
    float side = on_left ? 0.0f : float(views.eye_width);
    float inwards = views.reach * (on_left ? max(1.0f - view.position, 0.25f) : -max(view.position, 0.25f));
    float a = classic_disparity(map, views, side + 0.75f * inwards, y);
    float b = classic_disparity(map, views, side + inwards, y);
    float c = classic_disparity(map, views, side + 1.25f * inwards, y);
    return max(min(a, b), min(max(a, b), c));
}

MIDVIEW_HD vec3 blend_by_visibility(Colours left, Colours right, CONST_REF(Views) views, CONST_REF(View) view, vec2 columns, vec2 visibility, int y) {
    // Beyond its frame an eye is mirrored, which leaves no streaks.
    float last = float(views.eye_width - 1);
    vec2 mirrored = last - abs(last - abs(columns));
    return mix(eye_colour(left, views, mirrored.x, float(y)), eye_colour(right, views, mirrored.y, float(y)), right_share(view.position, visibility));
}

/// Fills an occlusion from the disparities found `away` pixels to either side. The farther side is the background, and
/// the eye on that side is the one that sees past the foreground.
MIDVIEW_HD vec3 background_colour(Colours left, Colours right, Disparities map, CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel, float away) {
    float x = float(pixel.x);
    float on_left = classic_disparity(map, views, x + view.shift - away, pixel.y);
    float on_right = classic_disparity(map, views, x + view.shift + away, pixel.y);
    float to_left = clamp(0.5f + 4.0f * (on_right - on_left) / views.reach, 0.0f, 1.0f);
    vec2 columns = vec2(eye_columns(view, x, on_left).x, eye_columns(view, x, on_right).y);
    return blend_by_visibility(left, right, views, view, columns, vec2(to_left, 1.0f - to_left) * in_frame(views, columns), pixel.y);
}

MIDVIEW_HD vec4 classic_fill(Colours left, Colours right, Disparities map, CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel) {
    float column = float(pixel.x) + view.shift;
    if (min(column, float(views.eye_width) - column) < 2.0f * views.reach) {
        vec2 columns = eye_columns(view, float(pixel.x), disparity_beside_strip(map, views, view, column, pixel.y));
        vec2 visibility = in_frame(views, columns);
        if (visibility.x * visibility.y == 0.0f) return vec4(blend_by_visibility(left, right, views, view, columns, visibility, pixel.y), 1.0f);
    }
    // An occlusion is as wide as the step in depth that causes it, so look both near and far.
    vec3 narrow = background_colour(left, right, map, views, view, pixel, views.reach / 16.0f);
    vec3 wide = background_colour(left, right, map, views, view, pixel, views.reach / 4.0f);
    return vec4(0.5f * (narrow + wide), 1.0f);
}
