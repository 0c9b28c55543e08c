#include "rig/array/survey.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "rig/alignment/alignment.hpp"
#include "rig/colour/colour_match.hpp"

namespace midview {
namespace {

constexpr Homography kTranspose{{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
constexpr std::size_t kFewestCommonPoints = 12;
/// Distances that differ by less than this share count as equal.
constexpr float kSpacingTolerance = 0.04f;
/// A row counts as evenly spaced if no camera is further from its even place than this share of a gap.
constexpr float kEvenRowTolerance = 0.1f;
/// A camera is resampled only if it is off by this many times the row difference that is harmless to a pair. Resampling
/// softens it, and the blend of several cameras averages smaller errors.
constexpr float kHarmlessFactor = 2.5f;
constexpr float kLeastRatio = 0.01f;
/// Disparities that spread over fewer pixels than this tell nothing of the distances.
constexpr float kLeastSpread = 0.5f;

/// A point that both cameras of a link show.
struct LinkPoint {
    Point in_first;
    Point in_second;
    float disparity;
};

/// Two neighbours on a row, or in the first column. The links form a spanning tree of the array.
struct Link {
    int first = 0;
    int second = 0;
    bool vertical = false;
    std::vector<LinkPoint> points{};  ///< They are empty if the cameras do not match.
    Homography aligning{};            ///< Moves the second camera's pixels onto the first one's epipolar lines.
    ColourMatch colour{};
    float length =
        1;  ///< The distance between the cameras, in units of the first link's. It is negative if they are exchanged.
    float offset = 0;  ///< The disparity of the points that have none in the first link.
};

struct Weighted {
    float value;
    float weight = 1;
};

/// Errors add up from link to link, and an array is measured only once. So its thumbnails are as large as they may be.
int survey_factor(Size frame) {
    return ceil_div(std::max(frame.width, frame.height), kMaxThumbnailSide);
}

float weighted_median(std::vector<Weighted> samples) {
    std::ranges::sort(samples, {}, &Weighted::value);
    float rest = 0;
    for (const Weighted& sample : samples) rest += sample.weight / 2;
    return std::ranges::find_if(samples.begin(), samples.end() - 1,
                                [&](const Weighted& sample) { return (rest -= sample.weight) <= 0; })
        ->value;
}

/// Returns the range of the middle nine tenths of a link's disparities.
float spread_of(const Link& link) {
    std::vector<float> disparities(link.points.size());
    std::ranges::transform(link.points, disparities.begin(), &LinkPoint::disparity);
    std::ranges::sort(disparities);
    const std::size_t outliers = disparities.size() / 20;
    return disparities.empty() ? 0 : disparities[disparities.size() - 1 - outliers] - disparities[outliers];
}

/// Returns the links in an order in which each one meets an earlier one at its first camera.
std::vector<Link> links_of(Size grid) {
    std::vector<Link> links;
    for (int row = 0; row < grid.height; ++row) {
        const int start = row * grid.width;
        if (row > 0) links.push_back({start - grid.width, start, true});
        for (int camera = start + 1; camera < start + grid.width; ++camera)
            links.push_back({camera - 1, camera, false});
    }
    return links;
}

void match_link(const Device& device, EyeMatcher& matcher, const ArrayPictures& array, const RigSettings& settings,
                Link& link) {
    Frame pair(array.picture(link.first, link.vertical), array.picture(link.second, link.vertical));
    const EyeMatches matches = matcher.match(device, pair, survey_factor(pair.size)).wait();
    if (!matches.convincing()) return;
    const Alignment alignment = fit_alignment(matches, pair.size);
    const Homography measured = aligning_map(alignment, pair.size);
    const bool realigns =
        !settings.alignment && row_difference(alignment, {}, pair.size) >= harmless_row_difference(pair.size);
    const Homography aligning = realigns ? measured : Homography{}, upright = link.vertical ? kTranspose : Homography{};
    for (const EyeMatch& match : matches.all) {
        const auto [first, second] = match.points;
        if (std::abs(measured(second).y - first.y) >= matches.tolerance) continue;
        link.points.push_back({upright(first), upright(second), first.x - aligning(second).x});
    }
    link.aligning = upright * aligning * upright;
    if (!settings.colour) link.colour = fit_colour(matches).value_or(ColourMatch{});
}

/// Returns the disparities in `known` and in `link`, as x and y, of the points that both have at the link's first
/// camera.
std::vector<Point> common_disparities(const Link& known, const Link& link, float tolerance) {
    std::vector<Point> common;
    for (const LinkPoint& point : link.points) {
        const auto same = std::ranges::find_if(known.points, [&](const LinkPoint& other) {
            const Point at = known.first == link.first ? other.in_first : other.in_second;
            return std::hypot(at.x - point.in_first.x, at.y - point.in_first.y) < tolerance;
        });
        if (same != known.points.end()) common.push_back({same->disparity, point.disparity});
    }
    return common;
}

/// Returns the slope of y over x by Theil's incomplete method, or 1 if that is as likely.
float slope_of(std::vector<Point> points) {
    std::ranges::sort(points, {}, &Point::x);
    const std::size_t half = points.size() / 2;
    // A longer run gives a surer slope, but the longest come from mismatches.
    const float longest = points[points.size() - 1 - half / 5].x - points[half / 5].x;
    std::vector<Weighted> slopes;
    for (std::size_t index = 0; index < half; ++index) {
        const Point from = points[index], to = points[index + half];
        const float run = to.x - from.x;
        if (run >= kLeastSpread && run <= longest) slopes.push_back({(to.y - from.y) / run, run});
    }
    if (2 * slopes.size() < kFewestCommonPoints) return 1;
    const float slope = weighted_median(slopes);
    for (Weighted& sample : slopes) sample.value = std::abs(sample.value - slope);
    constexpr float kThreeStandardErrorsPerDeviation = 5.6f;
    const float doubt = kThreeStandardErrorsPerDeviation * weighted_median(slopes) / std::sqrt(float(slopes.size()));
    return std::abs(slope - 1) < std::max(doubt, kSpacingTolerance)
               ? 1
               : std::copysign(std::max(std::abs(slope), kLeastRatio), slope);
}

/// Gives each link its length and its offset, from an earlier link that it meets.
void chain_links(std::vector<Link>& links, Size grid, Size frame, const std::vector<float>& positions) {
    const auto stated_length = [&](const Link& link) {
        const int column = link.first % grid.width;
        return (positions[column + 1] - positions[column]) / (positions[1] - positions[0]);
    };
    for (auto link = links.begin() + 1; link != links.end(); ++link) {
        const Link& known = *std::find_if(links.begin(), link, [&](const Link& earlier) {
            return earlier.first == link->first || earlier.second == link->first;
        });
        const std::vector<Point> common = common_disparities(known, *link, 2 * float(survey_factor(frame)));
        const bool measurable = common.size() >= kFewestCommonPoints;
        const float measured = known.length * (measurable ? slope_of(common) : 1);
        link->length = positions.empty() || link->vertical ? measured : std::copysign(stated_length(*link), measured);
        const float ratio = link->length / known.length;
        std::vector<Weighted> intercepts;
        for (const Point point : common) intercepts.push_back({point.y - ratio * point.x});
        link->offset = ratio * known.offset + (measurable ? weighted_median(intercepts) : 0);
    }
}

/// Moves the plane of convergence to where the first row needs the least correction. That is the slope of the line of
/// least absolute deviations through the cameras' places and summed offsets, and such a line meets two of them.
void choose_convergence(std::vector<Link>& links, int columns) {
    std::vector<Point> cameras(columns);
    for (int n = 1; n < columns; ++n)
        cameras[n] = {cameras[n - 1].x + links[n - 1].length, cameras[n - 1].y + links[n - 1].offset};
    float least = INFINITY, convergence = 0;
    for (auto from = cameras.begin(); from != cameras.end(); ++from) {
        for (auto to = from + 1; to != cameras.end(); ++to) {
            const float slope = (to->y - from->y) / (to->x - from->x);
            float deviations = 0;
            for (const Point camera : cameras)
                deviations += std::abs(camera.y - from->y - slope * (camera.x - from->x));
            if (deviations < least) std::tie(least, convergence) = std::pair(deviations, slope);
        }
    }
    for (Link& link : links) link.offset -= convergence * link.length;
}

/// Returns how far the aligned cameras reach past their pictures, along each axis.
Point uncovered_margin(const std::vector<ArrayCamera>& cameras, Size frame) {
    const auto right = float(frame.width - 1), bottom = float(frame.height - 1);
    Point margin;
    for (const ArrayCamera& camera : cameras) {
        for (const Point corner : {Point{0, 0}, {right, 0}, {0, bottom}, {right, bottom}}) {
            const Point moved = camera.to_array(corner);
            margin = {std::max(margin.x, corner.x == 0 ? moved.x : right - moved.x),
                      std::max(margin.y, corner.y == 0 ? moved.y : bottom - moved.y)};
        }
    }
    return margin;
}

void require_distinct_viewpoints(const std::vector<Link>& links, const ArrayPictures& array) {
    constexpr float kLeastShareOfWidest = 0.02f;
    const float widest = spread_of(std::ranges::max(links, {}, spread_of));
    for (const Link& link : links) {
        if (link.points.empty() || widest < 4 * kLeastSpread || spread_of(link) > kLeastShareOfWidest * widest)
            continue;
        throw Error("{} and {} show the same viewpoint; name each camera once", array.names[link.first],
                    array.names[link.second]);
    }
}

/// A row that is wholly reversed passes, because only the occlusions in its pairs can tell.
void require_order(std::vector<Link>& links, const ArrayPictures& array) {
    float first_row = 0;
    for (int column = 1; column < array.grid.width; ++column) first_row += links[column - 1].length;
    for (Link& link : links) {
        if (first_row < 0) link.length = -link.length;
        if (link.length > 0) continue;
        throw Error(
            "{} stands {} {}, but is named after it; name the cameras from left to right, and {}",
            array.names[link.second], link.vertical ? "above" : "left of", array.names[link.first],
            array.grid.height > 1 ? "row by row from the top" : "give a --camera-grid if they stand in several rows");
    }
}

/// Returns the transfer that applies `first`, then `second`.
ColourMatch followed_by(const ColourMatch& first, const ColourMatch& second) {
    ColourMatch both;
    for (std::size_t c = 0; c < 3; ++c) {
        both.gain[c] = second.gain[c] * first.gain[c];
        both.lift[c] = second.gain[c] * first.lift[c] + second.lift[c];
    }
    return both;
}

ColourMatch inverse(const ColourMatch& colour) {
    ColourMatch back;
    for (std::size_t c = 0; c < 3; ++c) {
        back.gain[c] = 1 / colour.gain[c];
        back.lift[c] = -colour.lift[c] / colour.gain[c];
    }
    return back;
}

/// Returns the camera whose distances to all others have the least sum.
template <class Distance>
ArrayCamera medoid(const std::vector<ArrayCamera>& cameras, Distance distance) {
    return std::ranges::min(cameras, {}, [&](const ArrayCamera& one) {
        return std::transform_reduce(cameras.begin(), cameras.end(), 0.0f, std::plus(),
                                     [&](const ArrayCamera& other) { return distance(one, other); });
    });
}

void snap_to_even_rows(ArrayGeometry& geometry) {
    const std::vector<ArrayCamera> even = ArrayGeometry::regular(geometry.grid).cameras;
    const auto is_near = [&](const ArrayCamera& one, const ArrayCamera& other) {
        return std::abs(one.place.x - other.place.x) < kEvenRowTolerance * even[1].place.x;
    };
    if (!std::ranges::equal(geometry.cameras, even, is_near)) return;
    for (std::size_t camera = 0; camera < even.size(); ++camera)
        geometry.cameras[camera].place.x = even[camera].place.x;
}

/// Makes the corrections relative to the most typical camera, and drops the harmless ones.
void choose_references(std::vector<ArrayCamera>& cameras, Size frame) {
    const Homography to_reference = medoid(cameras, [&](const ArrayCamera& one, const ArrayCamera& other) {
                                        return displacement(one.to_array.inverse() * other.to_array, frame);
                                    }).to_array.inverse();
    const ColourMatch to_reference_colour =
        inverse(medoid(cameras, [](const ArrayCamera& one, const ArrayCamera& other) {
                    return level_difference(one.colour, other.colour);
                }).colour);
    for (ArrayCamera& camera : cameras) {
        camera.to_array = to_reference * camera.to_array;
        if (displacement(camera.to_array, frame) < kHarmlessFactor * harmless_row_difference(frame))
            camera.to_array = {};
        camera.colour = followed_by(camera.colour, to_reference_colour);
        if (level_difference(camera.colour, {}) < kHarmlessLevelDifference) camera.colour = {};
    }
}

}  // namespace

float displacement(const Homography& map, Size frame) {
    constexpr std::array kPlaces{0.2f, 0.8f};
    float squares = 0;
    for (const float down : kPlaces) {
        for (const float across : kPlaces) {
            const Point from{across * float(frame.width), down * float(frame.height)}, to = map(from);
            squares += (to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y);
        }
    }
    return std::sqrt(squares / float(kPlaces.size() * kPlaces.size()));
}

ArrayGeometry survey_array(const Device& device, const ArrayPictures& array, const RigSettings& settings) {
    const std::vector<float>& positions = settings.camera_positions;
    if (!positions.empty() && std::ssize(positions) != array.grid.width) {
        throw UsageError("--camera-positions has {} numbers, but the row from {} to {} has {} cameras",
                         positions.size(), array.names.front(), array.names[array.grid.width - 1], array.grid.width);
    }
    const Size frame = array.picture(0, false).size();
    std::vector<Link> links = links_of(array.grid);
    EyeMatcher matcher;
    for (Link& link : links) match_link(device, matcher, array, settings, link);

    ArrayGeometry geometry = ArrayGeometry::regular(array.grid);
    geometry.measured = std::ranges::none_of(links, [](const Link& link) { return link.points.empty(); });
    if (positions.empty()) require_distinct_viewpoints(links, array);
    chain_links(links, array.grid, frame, positions);
    require_order(links, array);
    choose_convergence(links, array.grid.width);

    std::vector<ArrayCamera>& cameras = geometry.cameras;
    cameras[0].inliers = int(links[0].points.size());
    for (const Link& link : links) {
        const ArrayCamera& before = cameras[link.first];
        const Point along = link.vertical ? Point{0, 1} : Point{1, 0};
        const float offset =
            settings.alignment || std::abs(link.offset) < harmless_row_difference(frame) ? 0 : link.offset;
        cameras[link.second] = {{before.place.x + along.x * link.length, before.place.y + along.y * link.length},
                                before.to_array * Homography::shift(along.x * offset, along.y * offset) * link.aligning,
                                followed_by(link.colour, before.colour),
                                int(link.points.size())};
    }
    const float row_length = cameras[array.grid.width - 1].place.x;
    for (ArrayCamera& camera : cameras) camera.place = {camera.place.x / row_length, camera.place.y / row_length};
    if (positions.empty()) snap_to_even_rows(geometry);
    choose_references(cameras, frame);
    geometry.margin = uncovered_margin(cameras, frame);
    std::vector<Weighted> disparities;
    for (const LinkPoint& point : links[0].points)
        disparities.push_back({(point.disparity - links[0].offset) / cameras[1].place.x});
    if (!disparities.empty()) geometry.typical_disparity = weighted_median(disparities);
    return geometry;
}

}  // namespace midview
