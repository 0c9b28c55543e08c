// Where each view of a picture lies, and how its pixels map to the eyes.

/// A uniform block: the members are ordered so that C++ and std140 lay them out alike.
struct Views {
    ivec2 picture;  ///< The size of what they are all drawn into.
    ivec2 grid;     ///< Columns and rows of tiles.
    ivec2 tile;
    ivec2 margin;  ///< From a tile's corner to its window. The rest of the tile is black.
    ivec2 window;
    vec2 eye_texel;  ///< One over the size of an eye of doubled width.
    int eye_width;   ///< Before doubling. An eye is as high as the window.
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
    ivec2 corner;       ///< Of its window in the picture.
    ivec2 plan_corner;  ///< In the plan, whose windows lie edge to edge.
    float position;
    float shift;  ///< From a column of the window to the eyes' column, at no disparity.
};

/// Divides in floats, which is exact for so few views and far cheaper on a GPU.
FN ivec2 grid_cell(IN(Views) views, int index) {
    int row = int((float(index) + 0.5f) / float(views.grid.x));
    return ivec2(index - row * views.grid.x, row);
}

FN ivec2 tile_corner(IN(Views) views, int index) {
    ivec2 corner = grid_cell(views, index) * views.tile;
    return ivec2(corner.x, views.upwards != 0 ? views.picture.y - views.tile.y - corner.y : corner.y);
}

FN View view_number(IN(Views) views, int index) {
    View view;
    view.corner = tile_corner(views, index) + views.margin;
    view.plan_corner = grid_cell(views, index) * views.window;
    view.position = views.first_position + float(index) * views.position_step;
    view.shift = views.crop - (view.position - 0.5f) * views.convergence;
    return view;
}

/// The columns of the left and the right eye that show what lies at column `x` of the view, at that disparity.
FN vec2 eye_columns(IN(View) view, float x, float disparity) {
    return x + view.shift + vec2(view.position, view.position - 1.0f) * disparity;
}

/// 1 for each of the two columns that lies in its eye's frame.
FN vec2 in_frame(IN(Views) views, vec2 columns) {
    return step(vec2(-0.5f), columns) * step(columns, vec2(float(views.eye_width) - 0.5f));
}

/// Odd columns of a doubled eye hold a windowed sinc's values, so one linear tap resamples sharply.
FN vec3 eye_colour(Colours eye, IN(Views) views, float x, int y) {
    return filtered_in_row(eye, views.eye_texel, 2.0f * x, y);
}

/// The nearer eye counts for more, and at an eye or beyond it, that one counts alone.
FN vec2 eye_nearness(float position) {
    float right = clamp(position, 0.0f, 1.0f);
    return vec2(1.0f - right, right);
}

/// The right eye's part in a colour, given how well each eye sees it (0 to 1).
FN float right_share(float position, vec2 sight) {
    vec2 weights = eye_nearness(position) * (sight + 1e-4f);
    return weights.y / (weights.x + weights.y);
}

FN float in_pixels(int sixteenths) {
    return float(sixteenths) * 0.0625f;
}
