// K4 and K5 of the classic chain, from a disparity map that was matched in the new view.
// Alpha is the occlusion mask: a warp that returns 1 has given up, and the fill paints that pixel instead.

FN float classic_disparity(Disparities map, IN(Views) views, IN(View) view, int x, int y) {
    return in_pixels(fetch(map, ivec2(clamp(x + int(view.shift + 0.5f), 0, views.eye_width - 1), y)).x);
}

/// Which of the two columns lie in their eye's frame.
FN vec2 in_frame(IN(Views) views, vec2 columns) {
    return step(vec2(-0.5f), columns) * step(columns, vec2(float(views.eye_width) - 0.5f));
}

FN vec4 classic_warp(Colours left, Colours right, Disparities map, IN(Views) views, IN(View) view, ivec2 pixel) {
    vec2 columns = eye_columns(view, float(pixel.x), classic_disparity(map, views, view, pixel.x, pixel.y));
    vec3 from_left = eye_colour(left, views, columns.x, pixel.y);
    vec3 from_right = eye_colour(right, views, columns.y, pixel.y);
    vec2 sight = in_frame(views, columns);
    bool agree = dot(abs(from_left - from_right), vec3(1.0f)) <= views.occlusion_threshold && sight.x * sight.y > 0.0f;
    return vec4(mix(from_left, from_right, clamp(view.position, 0.0f, 1.0f)), agree ? 0.0f : 1.0f);
}

/// The farther side of an occlusion is its background, which the eye on that side sees past the foreground.
FN vec4 classic_fill(Colours left, Colours right, Disparities map, IN(Views) views, IN(View) view, ivec2 pixel) {
    float own = classic_disparity(map, views, view, pixel.x, pixel.y);
    vec2 columns = eye_columns(view, float(pixel.x), own);
    vec2 sight = in_frame(views, columns);
    vec3 from_left = eye_colour(left, views, columns.x, pixel.y);
    vec3 from_right = eye_colour(right, views, columns.y, pixel.y);
    return vec4(mix(from_left, from_right, right_share(view.position, sight)), 1.0f);
}
