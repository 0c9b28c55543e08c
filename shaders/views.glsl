// Where each view of a picture lies, and how its pixels map to the eyes.

/// A uniform block: the members are ordered so that C++ and std140 lay them out alike.
struct Views {
    ivec2 picture;  ///< The size of the image that holds all tiles.
    ivec2 grid;     ///< Columns and rows of tiles.
    ivec2 tile;
    ivec2 margin;  ///< The offset from a tile's corner to its window. The rest of the tile is black.
    ivec2 window;
    vec2 eye_texel;  ///< One over the size of an eye of doubled width.
    /// The parallax from the camera's move down and forwards, at the corner of a window with no shift at position 0.
    vec2 parallax;
    float forward;   ///< By how much that parallax falls from one pixel to the next, along both axes.
    float infinity;  ///< The disparity of infinity.
    int eye_width;   ///< An eye's width before doubling.
    int eye_height;  ///< On the baseline, an eye is as high as the window.
    /// 1 if the cameras stand on the line through the eyes, so that surfaces move only along rows.
    int on_baseline;
    float eye_spacing;  ///< The right eye's position: 1, or 0 if both eyes are one picture.
    int count;
    int upwards;  ///< 1 if the first row of tiles is the bottom one, as in a quilt.
    float first_position;
    float position_step;
    float crop;         ///< The column of the eyes at which a window begins.
    float crop_top;     ///< The row of the eyes at which a window begins; 0 on the baseline.
    float convergence;  ///< The disparity that stands still from view to view.
    float reach;        ///< The largest magnitude of a disparity; at least 1.
    float occlusion_threshold;
};

struct View {
    ivec2 corner;       ///< The corner of the view's window in the picture.
    ivec2 plan_corner;  ///< That corner in the plan, whose windows lie edge to edge.
    vec2 parallax;      ///< As in Views, at this window's corner.
    vec2 positions;     ///< The camera's place along the row, counted from the left eye and from the right.
    float position;  ///< The camera's place between the eyes, which weights them. It is 0 if they are one picture.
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
    float position = views.first_position + float(index) * views.position_step;
    view.positions = vec2(position, position - views.eye_spacing);
    view.position = position * views.eye_spacing;
    view.shift = views.crop - (position - 0.5f) * views.convergence;
    view.parallax = views.parallax - vec2(views.forward * (view.shift + position * views.infinity), 0.0f);
    return view;
}

/// Returns the part of a pixel's parallax that comes from the camera's move down and forwards. Parallax is how far the
/// pixel's source in an eye moves for each pixel of disparity. This part is the same for both eyes.
MIDVIEW_HD vec2 shared_parallax(CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel) {
    return view.parallax - views.forward * vec2(pixel);
}

/// Returns the columns of the left and the right eye that show the view's column `x` at that disparity.
MIDVIEW_HD vec2 eye_columns(CONST_REF(View) view, float x, float disparity) {
    return x + view.shift + view.positions * disparity;
}

/// Returns where the eyes show a view's pixel at that disparity: the left's column, the right's column, and their row.
/// The plane of convergence holds still as the camera moves down or forwards.
MIDVIEW_HD vec3 eye_pixels(CONST_REF(Views) views, CONST_REF(View) view, ivec2 pixel, float disparity) {
    vec2 on_baseline = vec2(pixel) + (disparity - views.convergence) * shared_parallax(views, view, pixel);
    return vec3(eye_columns(view, on_baseline.x, disparity), on_baseline.y + views.crop_top);
}

/// Returns 1 for each of the two columns that lies inside its eye's frame.
MIDVIEW_HD vec2 in_frame(CONST_REF(Views) views, vec2 columns) {
    return step(vec2(-0.5f), columns) * step(columns, vec2(float(views.eye_width) - 0.5f));
}

/// Samples an eye of doubled width. Its odd columns hold a windowed sinc's values, so one linear tap resamples a row sharply.
MIDVIEW_HD vec3 eye_colour(Colours eye, CONST_REF(Views) views, float x, float y) {
    return filtered(eye, views.eye_texel, vec2(2.0f * x, y));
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
