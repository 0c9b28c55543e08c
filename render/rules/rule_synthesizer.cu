#include "render/rules/rule_synthesizer.hpp"

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "render/paint/warp_and_fill.hpp"
#include "render/rules/evidence.hpp"

namespace midview {
namespace glsl {
#include "shaders/rules/rules.glsl"
}  // namespace glsl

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

MIDVIEW_HD std::uint8_t to_share(float part) {
    return std::uint8_t(floor(part * 255 + 0.5f));
}

MIDVIEW_HD std::uint8_t share_of_right(const Surface& surface) {
    return to_share(surface.weights.y / surface.weight());
}

MIDVIEW_HD PlanEntry plain_entry(Disparity disparity, float position, vec2 visibility, int kind) {
    return {disparity, 0, to_share(right_share(position, visibility)), 0, 0, std::uint8_t(kind)};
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

/// Stream compaction by rows. One stage lists the pixels that need more work, and the next gives each a thread, so that
/// warps stay full however thinly those pixels are scattered. A counter for each row spreads the atomics.
struct RowLists {
    ImageView<std::uint16_t> columns;
    int* lengths;

    /// The order within a row is left to chance, so no result may depend on it.
    MIDVIEW_HD void add(int x, int y) const {
#ifdef __CUDA_ARCH__
        const int place = atomicAdd(&lengths[y], 1);
#else
        const int place = __atomic_fetch_add(&lengths[y], 1, __ATOMIC_RELAXED);
#endif
        columns(place, y) = std::uint16_t(x);
    }
};

/// Runs a pixel stage on the listed pixels only, when it is launched over the whole image.
template <class Stage>
struct OnListedPixels {
    RowLists lists;
    Stage stage;

    MIDVIEW_HD void operator()(int place, int y) const {
        if (place < lists.lengths[y]) stage(lists.columns(place, y), y);
    }
};

/// The images of both planning stages, which run over the stack of windows.
struct PlanningImages {
    SynthesisInputs inputs;
    ImageView<const SplatPair> stack;
    Views views;
    ImageView<PlanEntry> plan;
};

/// One thread handles one pixel. Where both eyes splat the same surface and agree on its colour, no other candidate
/// would change the picture. That settles most pixels with three loads, and the rest are listed.
struct PlanConsistentPixels : PlanningImages {
    RowLists ambiguous;

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const auto [index, y] = row_in_stack(views, stack_row);
        const View view = view_number(views, index);
        const SplatPair splats = stack(x, stack_row);
        const vec2 visibility = splats.visibility();
        if (!leaves_out_an_eye(visibility, view.position)) {
            const bool both = visibility.x * visibility.y > 0;
            const int disparity =
                both ? (splats.left.disparity() + splats.right.disparity()) >> 1 : splats.front().disparity();
            const PatchPair patches(inputs.doubled, eye_pixels(views, view, {x, y}, in_pixels(disparity)));
            // The threshold is halved, because listing a pixel costs only time.
            if (float(colour_distance(patches.colour(0), patches.colour(1))) <=
                views.occlusion_threshold * (255 / 2.0f)) {
                plan(view.plan_corner.x + x, view.plan_corner.y + y) =
                    plain_entry(Disparity(disparity), view.position, visibility, kSeenByBoth);
                return;
            }
        }
        ambiguous.add(x, stack_row);
    }
};

/// One thread handles one listed pixel: it gathers the candidate surfaces, weighs each, and keeps the best two.
template <int kNeighbourPairs, int kSurfaces>
struct PlanAmbiguousPixels : PlanningImages {
    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const auto [index, y] = row_in_stack(views, stack_row);
        const View view = view_number(views, index);
        const auto window = stack.crop({0, stack_row - y, views.window.x, views.window.y});
        plan(view.plan_corner.x + x, view.plan_corner.y + y) = plan_pixel(window, view, {x, y});
    }

    MIDVIEW_HD PlanEntry plan_pixel(ImageView<const SplatPair> window, const View& view, ivec2 pixel) const {
        const SplatPair splats = window(pixel.x, pixel.y);
        TargetPixel target{view, pixel, splats, splats.front()};
        Candidates<kSurfaces> candidates;
        if (target.front.empty()) {
            const CrossingDisocclusions gaps(window, views, view, pixel);
            const Disocclusion gap = gaps.preferred();
            target.front = Splat::of(gap.background().empty() ? 0 : gap.background().disparity(), 0);
            if (is_disoccluded(gap, target)) return plan_inpainting(window, target, gap, gaps.prefers_column());
            candidates.vote(target.front.disparity(), 2 * kOwnVotes);
        }
        collect_votes<kNeighbourPairs>(candidates, window, pixel.x, pixel.y);

        if (candidates.count() == 1 && !leaves_out_an_eye(splats.visibility(), view.position)) {
            const auto disparity = Disparity(floor(candidates.take_first().disparity() + 0.5f));
            return plain_entry(disparity, view.position, splats.visibility(), kSeenByBoth);
        }
        return blend_the_likeliest(candidates, target);
    }

    /// Between the eyes, a gap is more often an error in the maps than a disocclusion. It counts as one only if each
    /// eye is sure of something much nearer where the background would be, as between the slats of a fence.
    MIDVIEW_HD bool is_disoccluded(const Disocclusion& gap, const TargetPixel& target) const {
        if (gap.background().empty()) return false;
        const vec3 at = eye_pixels(views, target.view, target.pixel, in_pixels(target.front.disparity()));
        const vec2 columns(at);
        const int y = int(floor(at.z + 0.5f));
        if (target.view.position <= 0 || target.view.position >= 1 || in_frame(views, columns) == vec2(0)) {
            return gap.span() >= kNarrowestDisocclusion;
        }
        const auto surely_hidden = [&](Disparities map, ImageView<const Confidence> confidence, float column) {
            const int centre = int(floor(column + 0.5f));
            if (!map.contains(centre, y)) return true;
            // The pixels beside a near surface hold some of its colour.
            for (int x = max(centre - 2, 0); x <= min(centre + 2, map.width - 1); ++x) {
                const bool sure = confidence.empty() || confidence(x, y) > 0;
                if (sure && map(x, y) > target.front.disparity() + kMuchNearer) return true;
            }
            return false;
        };
        const DisparityPair& maps = inputs.disparity;
        return surely_hidden(maps.left, maps.confidence.left, columns.x) &&
               surely_hidden(maps.right, maps.confidence.right, columns.y);
    }

    MIDVIEW_HD PlanEntry plan_inpainting(ImageView<const SplatPair> window, const TargetPixel& target,
                                         const Disocclusion& gap, bool in_column) const {
        const auto moved = [&](int offset) { return target.pixel + (in_column ? ivec2(0, offset) : ivec2(offset, 0)); };
        const int to_source = gap.mirrored_offset([&](int offset) {
            const ivec2 pixel = moved(offset);
            const SplatPair splats = window(pixel.x, pixel.y);
            const vec3 at = eye_pixels(views, target.view, pixel, in_pixels(splats.front().disparity()));
            return PatchPair(inputs.doubled, at).colour(splats.front().bits == splats.right.bits);
        });
        const SplatPair source = window(moved(to_source).x, moved(to_source).y);
        PlanEntry entry = plain_entry(Disparity(source.front().disparity()), target.view.position, source.visibility(),
                                      in_column ? kInpaintedInColumn : kInpaintedInRow);
        entry.second = Disparity(to_source);
        return entry;
    }

    MIDVIEW_HD PlanEntry blend_the_likeliest(Candidates<kSurfaces>& candidates, const TargetPixel& target) const {
        Surface first, second;
        while (candidates.count() > 0) {
            const Candidate candidate = candidates.take_first();
            const float support = float(candidate.votes) / float(candidates.total_votes());
            const Surface surface = weigh(inputs, views, target, candidate, support);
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

Plan RuleSynthesizer::plan(const Drawing& drawing, const RenderSettings& settings) {
    const SynthesisInputs inputs(drawing.sources);
    const Views& views = drawing.layout.views;
    {
        const TraceScope scope(device_, "project");
        forward_warp(device_, inputs.disparity, views, splats_);
    }
    const TraceScope scope(device_, "plan");
    SharedImage<PlanEntry> entries;
    const PlanningImages images{inputs, splats_, views,
                                entries.allocate(plans_, device_, to_size(views.grid * views.window))};
    const Size size = splats_.size();
    const RowLists ambiguous{listed_columns_.resize(device_, size),
                             list_lengths_.resize(device_, {size.height, 1}).data};
    fill_bytes(device_, list_lengths_, 0);
    for_each_pixel(device_, size, PlanConsistentPixels{images, ambiguous});
    const auto run = [&]<class Stage>(const Stage& stage) {
        for_each_pixel(device_, size, OnListedPixels<Stage>{ambiguous, stage});
    };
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
