#include "render/synthesis/planner.hpp"

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "render/synthesis/evidence.hpp"
#include "render/synthesis/holes.hpp"

namespace midview {
namespace {

using namespace glsl;

/// Narrower holes are cracks, which their neighbours' depth closes better than borrowed colour would.
constexpr int kNarrowestHole = 3;
constexpr int kMuchNearer = 8 * kSubpixels;
/// A second surface that would change the colour by less than this, summed over the channels, is not worth K5.
constexpr float kVisibleChange = 1.5f;

MIDVIEW_HD std::uint8_t to_share(float part) {
    return std::uint8_t(floor(part * 255 + 0.5f));
}

MIDVIEW_HD std::uint8_t share_of_right(const Surface& surface) {
    return to_share(surface.weights.y / surface.weight());
}

/// Whether an eye that counts for this view does not see the surface.
MIDVIEW_HD bool leaves_out_an_eye(vec2 sight, const View& view) {
    return dot(1.0f - sight, eye_nearness(view.position)) > 0;
}

MIDVIEW_HD PlanEntry plain_entry(Disparity disparity, float position, vec2 sight, int kind) {
    return {disparity, 0, to_share(right_share(position, sight)), 0, 0, std::uint8_t(kind)};
}

MIDVIEW_HD PlanEntry blended_entry(const Surface& first, const Surface& second) {
    PlanEntry entry{Disparity(first.disparity), 0, share_of_right(first), 0, 0, kLayered};
    const float second_share = second.weight() / (first.weight() + second.weight());
    if (second_share * float(colour_distance(first.colour, second.colour)) >= kVisibleChange) {
        entry.second = Disparity(second.disparity);
        entry.second_right = share_of_right(second);
        entry.second_share = to_share(second_share);
    } else if (first.seen_by_both) {
        entry.kind = kSeenByBoth;
    }
    return entry;
}

/// What both stages work on. They run over the stack of windows.
struct Planning {
    Material material;
    ImageView<const Landings> stack;
    Views views;
    ImageView<PlanEntry> plan;
};

/// Where both maps put one surface and the eyes agree on its colour, no rival would change the picture. That settles
/// most pixels with three loads; the rest are listed.
struct SettleOrList : Planning {
    RowListsView doubtful;

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const auto [index, y] = row_in_stack(views, stack_row);
        const View view = view_number(views, index);
        const Landings landings = stack(x, stack_row);
        const vec2 sight = landings.sight();
        if (!leaves_out_an_eye(sight, view)) {
            const bool both = sight.x * sight.y > 0;
            const int disparity =
                both ? (landings.left.disparity() + landings.right.disparity()) >> 1 : landings.front().disparity();
            const PatchPair patches(material.doubled, eye_columns(view, float(x), in_pixels(disparity)), y);
            // Half the classic chain's threshold, since a doubt here costs only time.
            if (float(colour_distance(patches.colour(0), patches.colour(1))) <=
                views.occlusion_threshold * (255 / 2.0f)) {
                plan(view.plan_corner.x + x, view.plan_corner.y + y) =
                    plain_entry(Disparity(disparity), view.position, sight, kSeenByBoth);
                return;
            }
        }
        doubtful.add(x, stack_row);
    }
};

/// Gathers the surfaces that the maps put on or near a pixel, weighs each, and keeps the best two. `kThorough` adds a
/// match in the view itself to them, and compares the eyes over wider patches.
template <int kNeighbourPairs, int kSurfaces, bool kThorough>
struct WeighRivals : Planning {
    /// The last place is kept for the match in the view.
    static constexpr int kSpare = kThorough ? 1 : 0;

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const auto [index, y] = row_in_stack(views, stack_row);
        const View view = view_number(views, index);
        const auto window = stack.crop({0, stack_row - y, views.window.x, views.window.y});
        plan(view.plan_corner.x + x, view.plan_corner.y + y) = decide(window, view, {x, y});
    }

    MIDVIEW_HD PlanEntry decide(ImageView<const Landings> window, const View& view, ivec2 pixel) const {
        const Landings landings = window(pixel.x, pixel.y);
        Site site{view, pixel, landings, landings.front()};
        Candidates<kSurfaces> candidates;
        if (site.front.empty()) {
            const Hole hole(window.row(pixel.y), window.width, pixel.x);
            site.front = Landing::of(hole.background().empty() ? 0 : hole.background().disparity(), 0);
            if (lies_beyond_the_eyes(hole, site)) return borrow(window.row(pixel.y), site, hole);
            candidates.vote(site.front.disparity(), 2 * kOwnVotes, kSpare);
        }
        collect_votes<kNeighbourPairs>(candidates, window, pixel.x, pixel.y, kSpare);

        if (candidates.count() == 1 && !leaves_out_an_eye(landings.sight(), view)) {
            const auto disparity = Disparity(floor(candidates.take_first().disparity() + 0.5f));
            return plain_entry(disparity, view.position, landings.sight(), kSeenByBoth);
        }
        if constexpr (kThorough) {
            candidates.vote(
                best_match_in_view(material.doubled, view, pixel, candidates.farthest(), candidates.nearest()), 0, 0);
        }
        return blend_the_likeliest(candidates, site);
    }

    /// Between the eyes, a hole is more often a flaw in the maps than something that neither eye sees. It is believed
    /// only if each eye is sure of something much nearer where the background would be, as between a fence's slats.
    MIDVIEW_HD bool lies_beyond_the_eyes(const Hole& hole, const Site& site) const {
        if (hole.background().empty()) return false;
        const vec2 columns = eye_columns(site.view, float(site.pixel.x), in_pixels(site.front.disparity()));
        if (site.view.position <= 0 || site.view.position >= 1 || in_frame(views, columns) == vec2(0)) {
            return hole.span() >= kNarrowestHole;
        }
        const auto surely_hidden = [&](Disparities map, ImageView<const Confidence> confidence, float column) {
            const int centre = int(floor(column + 0.5f));
            if (!map.contains(centre, site.pixel.y)) return true;
            // The pixels beside a near surface hold some of its colour.
            for (int x = max(centre - 2, 0); x <= min(centre + 2, map.width - 1); ++x) {
                const bool sure = confidence.empty() || confidence(x, site.pixel.y) > 0;
                if (sure && map(x, site.pixel.y) > site.front.disparity() + kMuchNearer) return true;
            }
            return false;
        };
        const DisparityPair& maps = material.disparity;
        return surely_hidden(maps.left, maps.confidence.left, columns.x) &&
               surely_hidden(maps.right, maps.confidence.right, columns.y);
    }

    MIDVIEW_HD PlanEntry borrow(const Landings* row, const Site& site, const Hole& hole) const {
        const int column = hole.mirrored_column([&](int x) {
            const Landing front = row[x].front();
            const vec2 columns = eye_columns(site.view, float(x), in_pixels(front.disparity()));
            return PatchPair(material.doubled, columns, site.pixel.y).colour(front.bits == row[x].right.bits);
        });
        const Landings lender = row[column];
        PlanEntry entry = plain_entry(Disparity(lender.front().disparity()), site.view.position, lender.sight(), kHole);
        entry.second = Disparity(column - site.pixel.x);
        return entry;
    }

    MIDVIEW_HD PlanEntry blend_the_likeliest(Candidates<kSurfaces>& candidates, const Site& site) const {
        Surface first, second;
        while (candidates.count() > 0) {
            const Candidate candidate = candidates.take_first();
            const float support = float(candidate.votes) / float(candidates.total_votes());
            const Surface surface = weigh<kThorough>(material, site, candidate, support);
            if (surface.weight() > first.weight()) {
                second = first;
                first = surface;
            } else if (surface.weight() > second.weight()) {
                second = surface;
            }
        }
        return blended_entry(first, second);
    }
};

}  // namespace

ImageView<const PlanEntry> Planner::plan(const Device& device, const Material& material, const Views& views,
                                         Synthesis effort) {
    {
        const TraceScope scope(device, "project");
        project(device, material.disparity, views, landings_);
    }
    const TraceScope scope(device, "plan");
    const Planning planning{material, landings_, views, plan_.resize(device, to_size(views.grid * views.window))};
    const Size size = landings_.size();
    const RowListsView doubtful = doubtful_.reset(device, size);
    for_each_pixel(device, size, SettleOrList{planning, doubtful});
    const auto run = [&]<class Stage>(const Stage& stage) {
        for_each_pixel(device, size, OnListedPixels<Stage>{doubtful, stage});
    };
    switch (effort) {
        case Synthesis::quick:
            run(WeighRivals<2, 3, false>{planning});
            break;
        case Synthesis::careful:
            run(WeighRivals<6, 4, false>{planning});
            break;
        case Synthesis::thorough:
            run(WeighRivals<14, 7, true>{planning});
            break;
    }
    return plan_;
}

}  // namespace midview
