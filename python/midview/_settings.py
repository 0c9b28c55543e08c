# Generated from the parameters' declarations by `cmake --build build --target midview_settings_page`.
"""The settings that can be given as keywords."""

from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict

Text = str | float | PathLike[str] | Sequence[float | str | PathLike[str]]
"""A value as it is typed on the command line, or its parts."""


class Settings(TypedDict, total=False):
    """Each keyword is a flag of the program, with underscores for its hyphens."""

    preset: Literal["paper", "fast", "balanced", "best", "auto"]
    """The classic chain, or a trade between speed and quality; auto is best where that is quick, and else balanced."""
    layout: Literal["auto", "sbs", "half-sbs", "tb", "half-tb", "rows", "columns", "frames", "checker", "rgbd"]
    """How one input holds both eyes, or with rgbd a picture and its depth."""
    swap_eyes: bool
    """Exchange the left and the right eye."""
    input_projection: Literal["auto", "flat", "vr180", "fisheye"]
    """How each eye maps directions to pixels."""
    viewpoint: Text
    """Where the camera stands, in baselines from the left eye: right, down and forwards."""
    position: float
    """The viewpoint's X: 0 is the left eye, 1 the right."""
    sweep_path: Text
    """How a sweep moves: sideways, in a circle, forwards and back, or through a file's key frames."""
    sweep: bool
    """Move the camera to and fro about the viewpoint; a path turns this on."""
    sweep_period: float
    """How long a sweep there and back takes."""
    occlusion_threshold: int
    """The difference between the eyes' colours, summed over the channels, that marks an occlusion."""
    synthesis: Literal["quick", "careful", "thorough", "learned", "auto"]
    """Plan the views by rules, with more or less effort, or with a neural network; auto is the preset's way."""
    renderer: Literal["auto", "gl", "cuda", "cpu"]
    """What draws the views."""
    display: Literal["view", "anaglyph", "sbs", "half-sbs", "tb", "half-tb", "rows", "columns", "checker", "rgbd", "quilt", "lenticular"]
    """What the picture is made for."""
    display_size: Text
    """The size of a view or of a lenticular panel; 0 for the eye's or the panel's."""
    framing: Literal["auto", "fit", "crop"]
    """Where the aspects differ: show all between bars, or fill the display; auto fills a quilt about the subject."""
    pan: float
    """Moves a cropped picture towards the source's left or right edge."""
    tilt: float
    """Moves a cropped picture towards the source's top or bottom edge."""
    edges: Literal["auto", "fill", "crop"]
    """Inpaint the strips that no camera saw, or zoom past them; auto zooms for sweeps, quilts and shifted convergence."""
    glasses: Literal["red-cyan", "green-magenta", "amber-blue"]
    """The colours of the anaglyph glasses, left first."""
    reverse_views: bool
    """Put the views in the opposite order, the right one first."""
    depth_strength: float
    """Eye separations between the outermost views, or a factor on the fitted strength."""
    convergence: float
    """The disparity that lies in the screen's plane, or an offset to the fitted one."""
    parallax_tag: bool
    """Converge where an MPO's camera was set to; giving a convergence turns this off."""
    auto_depth: Literal["auto", "multi-view", "on", "off"]
    """When strength and convergence are fitted to the scene; auto adds uncomfortable anaglyphs and sweeps to multi-view."""
    depth_budget: float
    """Parallax between the outermost views that the fit aims at, of their width; 0 suits the display."""
    panel: Text
    """A Looking Glass model, such as portrait or go, or a unit's calibration file."""
    quilt_grid: Text
    """Columns and rows of the quilt; 0 for the panel's."""
    quilt_size: Text
    """The quilt's size in pixels; 0 for the panel's."""
    views: int
    """How many views there are; 0 to fill the grid."""
    view_aspect: float
    """Width over height of a view as shown; 0 for the panel's."""
    lens_pitch: float
    """Along a row from one lens to the next; 0 for the panel's."""
    lens_slope: float
    """Rows that a lens climbs for each pixel that it leans left; 0 for the panel's, or upright."""
    lens_centre: float
    """Turns the cone of views from side to side."""
    view_blend: float
    """How far neighbouring views are blended under a lens."""
    test_card: bool
    """Show each view's number instead of the scene."""
    range: Text
    """Disparities to search, in pixels."""
    align: Text
    """The right eye's error: pixels low, degrees anticlockwise, then zoom and two keystones in per cent."""
    colour_match: Text
    """Gains that give the right eye the left's colours; three more numbers lift its black."""
    bars: Text
    """Black bars around each eye, in pixels."""
    flip: Literal["auto", "off", "left-horizontal", "left-vertical", "left-180", "right-horizontal", "right-vertical", "right-180"]
    """Which eye is mirrored, upside down or turned by 180 degrees."""
    look: Text
    """Where to look in VR180 or fisheye eyes: degrees right, degrees up, and the width of the view."""
    calibration: Text
    """The cameras' calibration: OpenCV, ROS, Kalibr, KITTI, Middlebury or ZED files."""
    baseline: float
    """Distance between the cameras, for depth in metres; 0 takes the calibration's."""
    camera_positions: Text
    """Where each camera of a row stands, in any unit, in place of the measured spacing."""
    resampling: Literal["bilinear", "bicubic"]
    """How an eye is sampled when it is rectified or aligned."""
    matcher: Literal["local", "sgm", "bp"]
    """Windows, semi-global paths or belief propagation."""
    cost: Literal["census", "grey", "colour"]
    """Census, which exposure does not disturb, or absolute differences."""
    reference: Literal["both", "left", "right", "view"]
    """Match for both eyes, for one, or (local matcher) in the new view."""
    subpixel: bool
    """Place each disparity between whole pixels."""
    volume_limit: int
    """Match at a smaller size first while pixels times disparities exceed this."""
    local_window: Text
    """Pixels that the local matcher sums costs over."""
    local_window_shape: Literal["box", "weighted"]
    """Whether the local matcher's window favours its centre."""
    local_truncation: int
    """The most that a grey or colour difference counts in the local matcher; 255 is plain SAD."""
    paths: Literal["1", "2", "4", "8", "16", 1, 2, 4, 8, 16]
    """Directions from which costs are gathered."""
    p1: int
    """Penalty for a step of one disparity; a cost is at most 32."""
    p2: int
    """Penalty for a larger jump; up to 95 is fastest."""
    p2_edge: int
    """The grey step that halves P2; 0 keeps P2 constant."""
    sad_window: int
    """Window of the grey and colour costs."""
    uniqueness: int
    """Drop a match unless it beats every other by this much."""
    bp_levels: int
    """Sizes that belief propagation runs at, coarsest first."""
    bp_iterations: int
    """Checkerboard updates on each level."""
    bp_smoothness: int
    """The cost of each pixel of disparity between neighbours."""
    bp_smoothness_limit: int
    """The most that a jump in disparity between neighbours costs."""
    bp_truncation: int
    """The most that a grey or colour difference counts in belief propagation."""
    refine: bool
    """Check the eyes against each other, and replace what fails."""
    check_tolerance: float
    """How far the eyes' maps may disagree."""
    peak_area: int
    """Patches of disparity smaller than this are dropped."""
    fill_directions: Literal["4", "8", "16", 4, 8, 16]
    """In how many directions a hole looks for surfaces."""
    median_radius: int
    """Radius of the median that fits depth edges to colour edges; 0 is off."""
    refinement: Literal["rules", "learned", "auto"]
    """Refine by rules, or with a neural network; auto is the preset's way."""
    steadiness: float
    """How firmly video holds depth from frame to frame; 0 is off."""
    descriptor_forgetting: float
    """The new frame's share in a tracker's descriptor."""
    speed_forgetting: float
    """The new frame's share in a tracker's speed."""
    track_tolerance: int
    """How far a match may differ from its tracker before the tracker is dropped."""
    weights: Text
    """Weights for the networks, in place of the built-in ones."""
    backend: Literal["auto", "cuda", "gl", "cpu"]
    """What computes the depth."""
    device: int
    """Which CUDA card, as `midview devices` numbers them."""


SEPARATORS = {
    "display_size": "x",
    "quilt_grid": "x",
    "quilt_size": "x",
    "range": ":",
    "align": ":",
    "colour_match": ":",
    "bars": ":",
    "calibration": "\n",
    "camera_positions": "\n",
    "local_window": "x",
}
"""What joins the parts of a value, where that is not a comma."""
