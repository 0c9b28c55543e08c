#include "render/rules/rule_synthesizer.hpp"

#include "core/integers.hpp"
#include "core/trace/trace.hpp"
#include "render/for_each_view_pixel.hpp"
#include "render/paint/warp_and_fill.hpp"
#include "render/rules/evidence.hpp"

namespace midview {
namespace glsl {
#include "shaders/rules/rules.glsl"
}  // namespace glsl

namespace rules {
namespace {

using namespace glsl;

struct RuleShaders {
    using Entry = PlanTexel;

    MIDVIEW_HD static glsl::vec4 warp(const auto&... arguments) { return glsl::rules_warp(arguments...); }
    MIDVIEW_HD static glsl::vec4 fill(const auto&... arguments) { return glsl::rules_fill(arguments...); }
};

constexpr Passes kRulePasses{"rules/warp.frag", "rules/fill.frag", gl::Format::rgba16i, warp_and_fill<RuleShaders>};

/// A narrower gap is a crack, which its neighbours' depth closes better than inpainting would.
constexpr int kNarrowestDisocclusion = 3;
constexpr int kMuchNearer = 8 * kSubpixels;
/// A second surface is dropped if it would change the colour by less than this, summed over the channels.
constexpr float kVisibleChange = 1.5f;

/// A PlanEntry in lanes.
struct Entries {
    Ints first{}, second{};
    Ints shares_and_kind{};  ///< The entry's last four bytes.

    MIDVIEW_HD static Ints share(Reals part) { return truncated(part * 255 + 0.5f); }

    /// Returns the entries of a surface that every eye with weight sees.
    MIDVIEW_HD static Entries plain(Ints disparity, float position) {
        return {disparity, Ints{}, share(Reals{} + eye_nearness(position).y) | kSeenByBoth << 24};
    }

    MIDVIEW_HD static Entries blended(const Surface& first, const Surface& second) {
        const Reals second_share = fast_divide(second.weight, first.weight + second.weight);
        const Mask layered = second_share * to_real(word_distance(first.colour, second.colour)) >= kVisibleChange;
        const Reals second_right = fast_divide(second.right_weight, layered ? second.weight : Reals{} + 1);
        const Ints alone = first.seen_by_both ? in_all_lanes(kSeenByBoth << 24) : in_all_lanes(kLayered << 24);
        return {first.disparity, layered ? second.disparity : Ints{},
                share(fast_divide(first.right_weight, first.weight)) |
                    (layered ? share(second_right) << 8 | share(second_share) << 16 | kLayered << 24 : alone)};
    }

    MIDVIEW_HD void replace_where(Mask mask, const Entries& other) {
        first = mask ? other.first : first;
        second = mask ? other.second : second;
        shares_and_kind = mask ? other.shares_and_kind : shares_and_kind;
    }

    MIDVIEW_HD void store(int lane, PlanEntry& to) const {
        using Words [[gnu::may_alias]] = std::uint64_t;
        reinterpret_cast<Words&>(to) = unsigned(in_lane((first & 0xffff) | second << 16, lane)) |
                                       Words(unsigned(in_lane(shares_and_kind, lane))) << 32;
    }
};

/// Stream compaction by rows. One stage lists the pixels that need more work, and the next gives each a thread, so that
/// warps stay full however thinly those pixels are scattered. A counter for each row spreads the atomics.
struct RowLists {
    ImageView<std::uint16_t> columns;
    int* lengths;

    /// Lists the pixel if it is `wanted`. The order within a row is left to chance, so no result may depend on it.
    MIDVIEW_HD void add_if(bool wanted, int x, int y) const {
#ifdef __CUDA_ARCH__
        if (!wanted) return;
        // A warp lies in one row, so its lanes that get here together share one atomic.
        const unsigned lanes = __activemask(), before = __popc(lanes & ((1u << threadIdx.x) - 1));
        const int first = before == 0 ? atomicAdd(&lengths[y], __popc(lanes)) : 0;
        columns(__shfl_sync(lanes, first, lowest_bit(lanes)) + before, y) = std::uint16_t(x);
#else
        columns(lengths[y], y) = std::uint16_t(x);  // One thread runs a whole row.
        lengths[y] += wanted;
#endif
    }
};

/// The images of both planning stages, which run over the stack of windows.
struct PlanningImages {
    SynthesisInputs inputs;
    ImageView<const SplatPair> stack;
    Views views;
    ImageView<PlanEntry> plan;
    RowLists ambiguous;

    MIDVIEW_HD PlanEntry* plan_row(const ViewRow& row) const {
        return &plan(row.view.plan_corner.x, row.view.plan_corner.y + row.y);
    }
};

/// One lane handles one pixel. Where both eyes splat the same surface and agree on its colour, no other candidate would
/// change the picture. That settles most pixels with three loads, and the rest are listed.
struct PlanConsistentPixels : PlanningImages {
    MIDVIEW_HD int calls(int /*stack_row*/) const { return ceil_div(views.window.x, kLanes); }

    MIDVIEW_HD void operator()(int call, const ViewRow& row) const {
        const float position = row.view.position;
        const Ints x = from_lanes([&](int lane) { return min(call * kLanes + lane, views.window.x - 1); });
        const auto splats = SplattedDisparities::at(stack.row(row.stack_row), x);
        const Ints disparity = position > 0 && position < 1 ? (splats.left + splats.right) >> 1 : splats.front();
        Mask settled = splats.visible_from(position);
        if (any(settled)) {
            const EyePoints at(views, row.view, x, row.y, disparity);
            const Ints difference = word_distance(at.left_colour(inputs.doubled), at.right_colour(inputs.doubled));
            // The threshold is halved, because listing a pixel costs only time.
            settled &= to_real(difference) <= views.occlusion_threshold * (255 / 2.0f);
        }
        const Entries entries = Entries::plain(disparity, position);
        for (int lane = 0; lane < kLanes && call * kLanes + lane < views.window.x; ++lane) {
            if (any(settled)) entries.store(lane, plan_row(row)[call * kLanes + lane]);
            ambiguous.add_if(!in_lane(settled, lane), call * kLanes + lane, row.stack_row);
        }
    }
};

/// One lane handles one listed pixel: it gathers the candidate surfaces, weighs each, and keeps the best two. Lanes
/// past the list's end repeat its last pixel.
template <int kNeighbourPairs, int kSurfaces>
struct PlanAmbiguousPixels : PlanningImages {
    MIDVIEW_HD int calls(int stack_row) const { return ceil_div(ambiguous.lengths[stack_row], kLanes); }

    MIDVIEW_HD void operator()(int call, const ViewRow& row) const {
        const View& view = row.view;
        const auto window = stack.crop({0, row.stack_row - row.y, views.window.x, views.window.y});
        const Ints x = from_lanes([&](int lane) -> int {
            const int place = kLanes == 1 ? call : min(call * kLanes + lane, ambiguous.lengths[row.stack_row] - 1);
            return ambiguous.columns(place, row.stack_row);
        });
        Splat fronts[kLanes];
        bool inpainted[kLanes];
        for (int lane = 0; lane < kLanes; ++lane) {
            const ivec2 pixel(in_lane(x, lane), row.y);
            fronts[lane] = window(pixel.x, pixel.y).front();
            inpainted[lane] =
                fronts[lane].empty() && plan_gap(window, view, pixel, fronts[lane], plan_row(row)[pixel.x]);
        }
        if (!any(from_lanes([&](int lane) { return int(inpainted[lane]); }) == 0)) return;

        const TargetPixel target{
            x, row.y, SplattedDisparities::at(window.row(row.y), x),
            from_lanes([&](int lane) { return fronts[lane].disparity(); }),
            to_real(from_lanes([&](int lane) { return fronts[lane].confidence(); })) * (1 / 255.0f)};
        const Entries entries = plan_from_candidates(window, view, target);
        for (int lane = 0; lane < kLanes; ++lane) {
            if (!inpainted[lane]) entries.store(lane, plan_row(row)[in_lane(x, lane)]);
        }
    }

    MIDVIEW_HD Entries plan_from_candidates(ImageView<const SplatPair> window, const View& view,
                                            const TargetPixel& target) const {
        Candidates<kSurfaces> candidates;
        // In a gap, the background stands in for the splats of both eyes.
        const Mask in_gap = target.splats.front() == int(kUnknownDisparity);
        candidates.vote(in_gap ? target.front : target.splats.left, kOwnVotes);
        candidates.vote(in_gap ? target.front : target.splats.right, kOwnVotes);
        collect_votes<kNeighbourPairs>(candidates, window, target.x, target.y);

        const Mask doubtful = candidates.has_several() | !target.splats.visible_from(view.position);
        Entries entries = Entries::plain(candidates.first().disparity(), view.position);
        if (!any(doubtful)) return entries;

        Surface first, second;
        while (any(candidates.first().exists())) {
            const Candidate candidate = candidates.take_first();
            const Reals support = fast_divide(to_real(candidate.votes), to_real(candidates.total_votes()));
            const Surface surface = weigh(inputs, views, view, target, candidate, support);
            second.replace_where(surface.weight > second.weight, surface);
            second.replace_where(surface.weight > first.weight, first);
            first.replace_where(surface.weight > first.weight, surface);
        }
        entries.replace_where(doubtful, Entries::blended(first, second));
        return entries;
    }

    /// Finds the background beside a pixel that has no splat. If the gap is a disocclusion, it writes the entry that
    /// inpaints the pixel and returns true.
    MIDVIEW_HD bool plan_gap(ImageView<const SplatPair> window, const View& view, ivec2 pixel, Splat& background,
                             PlanEntry& entry) const {
        const CrossingDisocclusions gaps(window, views, view, pixel);
        const Disocclusion gap = gaps.preferred();
        background = Splat::of(gap.background().empty() ? 0 : gap.background().disparity(), 0);
        if (!is_disoccluded(gap, view, pixel)) return false;
        entry = plan_inpainting(window, view, pixel, gap, gaps.prefers_column());
        return true;
    }

    /// Between the eyes, a gap is more often an error in the maps than a disocclusion. It counts as one only if each
    /// eye is sure of something much nearer where the background would be, as between the slats of a fence.
    MIDVIEW_HD bool is_disoccluded(const Disocclusion& gap, const View& view, ivec2 pixel) const {
        if (gap.background().empty()) return false;
        const int background = gap.background().disparity();
        const vec3 at = eye_pixels(views, view, pixel, in_pixels(background));
        const vec2 columns(at);
        const int y = int(floor(at.z + 0.5f));
        if (view.position <= 0 || view.position >= 1 || in_frame(views, columns) == vec2(0)) {
            return gap.span() >= kNarrowestDisocclusion;
        }
        const auto surely_hidden = [&](Disparities map, ImageView<const Confidence> confidence, float column) {
            const int centre = int(floor(column + 0.5f));
            if (!map.contains(centre, y)) return true;
            // The pixels beside a near surface hold some of its colour.
            for (int x = max(centre - 2, 0); x <= min(centre + 2, map.width - 1); ++x) {
                const bool sure = confidence.empty() || confidence(x, y) > 0;
                if (sure && map(x, y) > background + kMuchNearer) return true;
            }
            return false;
        };
        const DisparityPair& maps = inputs.disparity;
        return surely_hidden(maps.left, maps.confidence.left, columns.x) &&
               surely_hidden(maps.right, maps.confidence.right, columns.y);
    }

    MIDVIEW_HD PlanEntry plan_inpainting(ImageView<const SplatPair> window, const View& view, ivec2 target,
                                         const Disocclusion& gap, bool in_column) const {
        const auto moved = [&](int offset) { return target + (in_column ? ivec2(0, offset) : ivec2(offset, 0)); };
        const int to_source = gap.mirrored_offset([&](int offset) {
            const ivec2 pixel = moved(offset);
            const SplatPair splats = window(pixel.x, pixel.y);
            const vec3 at = eye_pixels(views, view, pixel, in_pixels(splats.front().disparity()));
            const ivec3 nearest(floor(vec3(2, 2, 1) * at + 0.5f));
            return splats.front().bits == splats.right.bits ? inputs.doubled.right.clamped(nearest.y, nearest.z)
                                                            : inputs.doubled.left.clamped(nearest.x, nearest.z);
        });
        const SplatPair source = window(moved(to_source).x, moved(to_source).y);
        const auto right = std::uint8_t(floor(right_share(view.position, source.visibility()) * 255 + 0.5f));
        const auto kind = std::uint8_t(in_column ? kInpaintedInColumn : kInpaintedInRow);
        return {Disparity(source.front().disparity()), Disparity(to_source), right, 0, 0, kind};
    }
};

}  // namespace
}  // namespace rules

Plan RuleSynthesizer::plan(const Drawing& drawing, const RenderSettings& settings) {
    using namespace rules;
    const SynthesisInputs inputs(drawing.sources);
    const Views& views = drawing.layout.views;
    const Size size = stack_size(views);
    const auto [splats, columns, lengths] =
        scratch_.images<SplatPair, std::uint16_t, int>(size, size, {size.height, 1});
    {
        const TraceScope scope(device_, "project");
        forward_warp(device_, inputs.disparity, views, splats);
    }
    const TraceScope scope(device_, "plan");
    SharedImage<PlanEntry> entries;
    const PlanningImages images{inputs, splats, views,
                                entries.allocate(plans_, device_, to_size(views.grid * views.window)),
                                RowLists{columns, lengths.data}};
    device_.fill_bytes(lengths.data, 0, size.height * sizeof(int));
    const auto run = [&](const auto& stage) { for_each_view_pixel(device_, size.width, stage); };
    run(PlanConsistentPixels{images});
    switch (settings.synthesis) {
        case Synthesis::quick:
            run(PlanAmbiguousPixels<2, 3>{images});
            break;
        case Synthesis::careful:
            run(PlanAmbiguousPixels<6, 4>{images});
            break;
        default:
            run(PlanAmbiguousPixels<14, 6>{images});
            break;
    }
    return {kRulePasses, entries, drawing.frame.eye(Side::left)};
}

}  // namespace midview
