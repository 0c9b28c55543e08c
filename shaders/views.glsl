// Where each view of a picture lies, and how its pixels map to the eyes.

/// A uniform block: the members are ordered so that C++ and std140 lay them out alike.
struct Views {
    ivec2 picture;  ///< The size of the image that holds all tiles.
    ivec2 grid;     ///< Columns and rows of tiles.
    ivec2 tile;
    ivec2 margin;  ///< The offset from a tile's corner to its window. The rest of the tile is black.
    ivec2 window;
    vec2 eye_texel;  ///< One over the size of an eye of doubled width.
    int eye_width;   ///< An eye's width before doubling. An eye is as high as the window.
    int count;
    int upwards;  ///< 1 if the first row of tiles is the bottom one, as in a quilt.
    float first_position;
    float position_step;
    float crop;         ///< The column of the eyes at which a window begins.
    float convergence;  ///< The disparity that stands still from view to view.
    float reach;        ///< The largest magnitude of a disparity; at least 1.
    float occlusion_threshold;
};

struct View {
    ivec2 corner;       ///< The corner of the view's window in the picture.
    ivec2 plan_corner;  ///< That corner in the plan, whose windows lie edge to edge.
    float position;
    float shift;  ///< The offset from a column of the window to the eyes' column, at zero disparity.
};

/// Returns a view's column and row. Dividing in floats is exact for so few views, and far cheaper on a GPU.
MIDVIEW_HD ivec2 grid_cell(CONST_REF(Views) views, int index) {
    int row = int((float(index) + 0.5f) / float(views.grid.x));
    return ivec2(index - row * views.grid.x, row);
}

MIDVIEW_HD ivec2 tile_corner(CONST_REF(Views) views, int index) {
    ivec2 corner = grid_cell(views, index) * views.tile;
    return ivec2(corner.x, views.upwards != 0 ? views.picture.y - views.tile.y - corner.y : corner.y);
}

MIDVIEW_HD View view_number(CONST_REF(Views) views, int index) {
    View view;
    view.corner = tile_corner(views, index) + views.margin;
    view.plan_corner = grid_cell(views, index) * views.window;
    view.position = views.first_position + float(index) * views.position_step;
    view.shift = views.crop - (view.position - 0.5f) * views.convergence;
    return view;
}

/// Returns the columns of the left and the right eye that show the view's column `x` at that disparity.
MIDVIEW_HD vec2 eye_columns(CONST_REF(View) view, float x, float disparity) {
    return x + view.shift + vec2(view.position, view.position - 1.0f) * disparity;
}

/// Returns 1 for each of the two columns that lies inside its eye's frame.
MIDVIEW_HD vec2 in_frame(CONST_REF(Views) views, vec2 columns) {
    return step(vec2(-0.5f), columns) * step(columns, vec2(float(views.eye_width) - 0.5f));
}

/// Samples an eye of doubled width. Its odd columns hold a windowed sinc's values, so one linear tap resamples sharply.
MIDVIEW_HD vec3 eye_colour(Colours eye, CONST_REF(Views) views, float x, int y) {
    return filtered_in_row(eye, views.eye_texel, 2.0f * x, y);
}

/// Returns the eyes' blend weights. The nearer eye counts for more, and at an eye or beyond it, that eye counts alone.
MIDVIEW_HD vec2 eye_nearness(float position) {
    float right = clamp(position, 0.0f, 1.0f);
    return vec2(1.0f - right, right);
}

/// Returns the right eye's share in a colour, given the surface's visibility in each eye (0 to 1).
MIDVIEW_HD float right_share(float position, vec2 visibility) {
    vec2 weights = eye_nearness(position) * (visibility + 1e-4f);
    return weights.y / (weights.x + weights.y);
}

MIDVIEW_HD float in_pixels(int sixteenths) {
    return float(sixteenths) * 0.0625f;
}
