// Makes a display's picture of views that lie in tiles. Alpha, the occlusion mask, follows the colours.

const int kAnaglyph = 0;
const int kInterleaved = 1;  ///< Two views in rows, columns or a checkerboard.
const int kBesideDepth = 2;
const int kLenticular = 3;

/// A uniform block: the members are ordered so that C++ and std140 lay them out alike.
struct Composition {
    vec4 from_left[3];  ///< The rows of an anaglyph's matrices.
    vec4 from_right[3];
    vec4 cell_phases[4];  ///< What each sub-pixel's place in its pixel adds to the phase, for each kind of cell.
    ivec4 cell_pattern;   ///< The cell is (x * the column's parity + y * the row from the bottom) & z.
    ivec2 size;
    ivec2 weave;  ///< 1 on each axis along which two interleaved views alternate.
    vec2 views_texel;
    vec2 phase_gradient;  ///< Lenses per pixel, rightwards and upwards. The view's number rises with the phase.
    vec2 depth_ends;      ///< The disparities of black and white, in sixteenths of a view's pixel.
    int method;
    int parity;
    float phase_origin;
    float blend_steepness;  ///< 1 blends neighbouring views linearly; more comes closer to the nearest alone.
};

MIDVIEW_HD vec4 view_pixel(Colours painted, CONST_REF(Views) views, int index, ivec2 pixel) {
    return fetch(painted, tile_corner(views, index) + pixel);
}

MIDVIEW_HD vec3 to_linear(vec3 encoded) {
    return mix(encoded / 12.92f, pow((encoded + 0.055f) / 1.055f, vec3(2.4f)), step(vec3(0.04045f), encoded));
}

MIDVIEW_HD vec3 to_srgb(vec3 light) {
    return mix(light * 12.92f, 1.055f * pow(light, vec3(1.0f / 2.4f)) - 0.055f, step(vec3(0.0031308f), light));
}

MIDVIEW_HD vec3 eye_term(vec4 red, vec4 green, vec4 blue, vec4 colour) {
    vec3 light = to_linear(vec3(colour));
    return clamp(vec3(dot(vec3(red), light), dot(vec3(green), light), dot(vec3(blue), light)), 0.0f, 1.0f);
}

/// Dubois's projection, in linear light, with each eye's term clamped as in his own method.
MIDVIEW_HD vec4 anaglyph(Colours painted, CONST_REF(Views) views, CONST_REF(Composition) how, ivec2 pixel) {
    vec4 left = view_pixel(painted, views, 0, pixel);
    vec4 right = view_pixel(painted, views, 1, pixel);
    vec3 light = eye_term(how.from_left[0], how.from_left[1], how.from_left[2], left) +
                 eye_term(how.from_right[0], how.from_right[1], how.from_right[2], right);
    return vec4(to_srgb(min(light, 1.0f)), max(left.w, right.w));
}

MIDVIEW_HD vec4 interleaved(Colours painted, CONST_REF(Views) views, CONST_REF(Composition) how, ivec2 pixel) {
    return view_pixel(painted, views, (pixel.x * how.weave.x + pixel.y * how.weave.y + how.parity) & 1, pixel);
}

/// Puts the view on the left and its depth on the right, with white for near.
MIDVIEW_HD vec4 beside_depth(Colours painted, Disparities depth, CONST_REF(Views) views, CONST_REF(Composition) how, ivec2 pixel) {
    if (pixel.x < views.tile.x) return fetch(painted, pixel);
    ivec2 at = pixel - ivec2(views.tile.x, 0) - views.margin;
    if (at.x < 0 || at.y < 0 || at.x >= views.window.x || at.y >= views.window.y) return vec4(0.0f);
    float nearness = (float(fetch(depth, at).x) - how.depth_ends.x) / (how.depth_ends.y - how.depth_ends.x);
    return vec4(vec3(nearness), 0.0f);
}

/// Returns the colour that a lens sends out at this phase, for the place `at` in a tile. The blend wraps around from
/// the last view to the first, as the light does.
MIDVIEW_HD vec3 through_lens(Colours painted, CONST_REF(Views) views, CONST_REF(Composition) how, vec2 at, float phase) {
    float place = fract(phase) * float(views.count) + 0.5f;
    int after = int(place);
    float share = clamp((place - float(after) - 0.5f) * how.blend_steepness + 0.5f, 0.0f, 1.0f);
    ivec2 first = tile_corner(views, after > 0 ? after - 1 : views.count - 1);
    ivec2 second = tile_corner(views, after < views.count ? after : 0);
    return mix(filtered(painted, how.views_texel, vec2(first) + at), filtered(painted, how.views_texel, vec2(second) + at), share);
}

MIDVIEW_HD vec4 lenticular(Colours painted, CONST_REF(Views) views, CONST_REF(Composition) how, ivec2 pixel) {
    vec2 at = (vec2(pixel) + 0.5f) * (vec2(views.tile) / vec2(how.size)) - 0.5f;
    at = clamp(at, vec2(0.0f), vec2(views.tile - 1));
    ivec2 from_below = ivec2(pixel.x, how.size.y - 1 - pixel.y);
    int cell = ((from_below.x & 1) * how.cell_pattern.x + from_below.y * how.cell_pattern.y) & how.cell_pattern.z;
    vec3 phases = dot(vec2(from_below) + 0.5f, how.phase_gradient) + how.phase_origin + vec3(how.cell_phases[cell]);
    return vec4(through_lens(painted, views, how, at, phases.x).x, through_lens(painted, views, how, at, phases.y).y,
                through_lens(painted, views, how, at, phases.z).z, 0.0f);
}

MIDVIEW_HD vec4 compose(Colours painted, Disparities depth, CONST_REF(Views) views, CONST_REF(Composition) how, ivec2 pixel) {
    if (how.method == kAnaglyph) return anaglyph(painted, views, how, pixel);
    if (how.method == kInterleaved) return interleaved(painted, views, how, pixel);
    if (how.method == kBesideDepth) return beside_depth(painted, depth, views, how, pixel);
    return lenticular(painted, views, how, pixel);
}
