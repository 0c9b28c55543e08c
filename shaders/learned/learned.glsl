// The warp pass (K4) and the fill pass (K5) of the learned synthesizer. Its plan gives each pixel a sample in each eye,
// a blend weight and a colour residual. Alpha is the occlusion mask: where the warp returns 1, the fill paints instead.
//
// A texel's x is the disparity at which the main eye is sampled, and y that of the other eye. The main eye is the one
// with the greater weight. z and w hold, from the lowest bit up: the residual's red, green and blue in 9 bits each,
// the right eye's weight in 4 bits, and a bit that marks an occlusion.

const int kResidualBits = 9;
const int kResidualBias = 256;
const int kWeightShift = 3 * kResidualBits;
const int kFullWeight = 15;

MIDVIEW_HD int packed_fields(ivec4 entry) {
    return entry.w * 65536 + (entry.z & 65535);
}

MIDVIEW_HD bool is_occluded(ivec4 entry) {
    return entry.w < 0;
}

MIDVIEW_HD int right_weight(ivec4 entry) {
    return (packed_fields(entry) >> kWeightShift) & kFullWeight;
}

MIDVIEW_HD vec3 residual(ivec4 entry) {
    int fields = packed_fields(entry);
    ivec3 biased = ivec3(fields, fields >> kResidualBits, fields >> (2 * kResidualBits)) & (2 * kResidualBias - 1);
    return vec3(biased - kResidualBias) * (1.0f / 255.0f);
}

/// Returns the colour that the residual is added to: the blend of both samples, or in an occlusion the main eye's alone.
MIDVIEW_HD vec3 sampled_colour(Colours left, Colours right, CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel,
                               ivec4 entry) {
    bool right_is_main = 2 * right_weight(entry) > kFullWeight;
    vec3 in_left = eye_pixels(views, view, pixel, in_pixels(right_is_main ? entry.y : entry.x));
    vec3 in_right = eye_pixels(views, view, pixel, in_pixels(right_is_main ? entry.x : entry.y));
    if (is_occluded(entry)) {
        return right_is_main ? eye_colour(right, views, in_right.y, in_right.z) : eye_colour(left, views, in_left.x, in_left.z);
    }
    return mix(eye_colour(left, views, in_left.x, in_left.z), eye_colour(right, views, in_right.y, in_right.z),
               float(right_weight(entry)) * (1.0f / float(kFullWeight)));
}

MIDVIEW_HD vec4 learned_warp(Colours left, Colours right, PlanTexture plan, CONST_REF(Views) views, CONST_REF(View) view,
                             ivec2 pixel) {
    ivec4 entry = fetch(plan, view.plan_corner + pixel);
    if (is_occluded(entry)) return vec4(1.0f);
    return vec4(sampled_colour(left, right, views, view, pixel, entry) + residual(entry), 0.0f);
}

/// In a disocclusion, the residual turns the sample into the inpainted background.
MIDVIEW_HD vec4 learned_fill(Colours left, Colours right, PlanTexture plan, CONST_REF(Views) views, CONST_REF(View) view,
                             ivec2 pixel) {
    ivec4 entry = fetch(plan, view.plan_corner + pixel);
    return vec4(sampled_colour(left, right, views, view, pixel, entry) + residual(entry), 1.0f);
}
