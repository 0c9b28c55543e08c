// The pixel stages before, between and after ViewNet's two stacks of layers. training/view_net.py is their reference,
// and docs/training.md lists the planes.
//
// The layers work at half size. A position of their tensors holds the planes of its four pixels one pixel after the
// other, so that a thread takes one pixel and moves its planes in whole vectors.
#pragma once

#include "render/learned/inpainting.hpp"

namespace midview::glsl {
#include "shaders/learned/learned.glsl"
}  // namespace midview::glsl

namespace midview::view_net {

// The planes of one pixel.
inline constexpr int kGeometryInputs = 24;
inline constexpr int kGeometryOutputs = 12;
inline constexpr int kColourInputs = 16;
inline constexpr int kColourOutputs = 4;

template <int kPlanes, class T>
MIDVIEW_HD T* planes_of(TensorView<T> tensor, int n, int x, int y) {
    return tensor.pixel(n, x >> 1, y >> 1) + (2 * (y & 1) + (x & 1)) * kPlanes;
}

/// Reads planes in groups of four, which is all the alignment that a pixel's outputs have.
template <int kPlanes>
MIDVIEW_HD void load_planes(TensorView<const Half> tensor, int n, int x, int y, float (&planes)[kPlanes]) {
    struct alignas(8) Group {
        Half values[4];
    };
    const auto* groups = reinterpret_cast<const Group*>(planes_of<kPlanes>(tensor, n, x, y));
    MIDVIEW_UNROLL
    for (int first = 0; first < kPlanes; first += 4) {
        const Group group = groups[first / 4];
        MIDVIEW_UNROLL
        for (int i = 0; i < 4; ++i) planes[first + i] = nn::to_float(group.values[i]);
    }
}

/// Collects a pixel's input planes in their order.
template <int kPlanes>
class PlaneWriter {
public:
    MIDVIEW_HD void add(float plane) { planes_[count_++] = plane; }
    template <int kCount>
    MIDVIEW_HD void add(glm::vec<kCount, float> planes) {
        MIDVIEW_UNROLL
        for (int i = 0; i < kCount; ++i) add(planes[i]);
    }
    MIDVIEW_HD void add_colour(vec3 levels) { add(add_weighted(vec3(-2), 4.0f / 255, levels)); }
    MIDVIEW_HD void add_difference(float levels) { add(nn::squash(levels * (40.0f / 255))); }

    /// Adds the three planes that end both inputs. `edge` is read only in a disocclusion.
    MIDVIEW_HD void add_placement(Surface surface, const BackgroundEdge& edge, const EyeRay& left) {
        add(surface.is_disoccluded() ? -nn::squash(edge.distance() / 8) : 1);
        add(2.0f * left.parallax - vec2(1, 0));
    }

    MIDVIEW_HD void store(TensorView<Half> tensor, int n, int x, int y) const {
        nn::store_channels(planes_, planes_of<kPlanes>(tensor, n, x, y));
    }

private:
    float planes_[kPlanes];
    int count_ = 0;
};

inline constexpr int kCandidates = 4;

/// Returns the disparities that a pixel may show: the left and the right eye's, and the extremes around it.
MIDVIEW_HD vec4 candidates_of(Surface surface, Extremes around) {
    const auto of_eye = [&](int eye) { return surface.is_seen_by(eye) ? surface.splats[eye] : surface.filled; };
    return {in_pixels(of_eye(0)), in_pixels(of_eye(1)), in_pixels(around.least), in_pixels(around.greatest)};
}

/// Writes the geometry stage's input, and the views as the maps alone give them. It runs over the tile padded to an
/// even size, and the padding repeats the border.
struct DescribeGeometry {
    Tile tile;
    TensorView<const Surface> surfaces;
    TensorView<const BackgroundEdge> edges;
    TensorView<const Extremes> extremes_in_rows;
    TensorView<Rgba> colours;
    TensorView<Half> input;

    MIDVIEW_HD static Rgba front_colour(Surface surface, const EyeRay (&rays)[kEyes], vec3 left, vec3 right) {
        const int front = glsl::max(surface.splats[0], surface.splats[1]) - kSubpixels;
        const float of_left = surface.splats[0] >= front ? rays[1].distance() + 1e-6f : 0;
        const float of_right = surface.splats[1] >= front ? rays[0].distance() + 1e-6f : 0;
        return rounded_pixel(interpolate(left, right, nn::divide(of_right, of_left + of_right)),
                             !surface.is_disoccluded());
    }

    MIDVIEW_HD void operator()(int n, int padded_x, int padded_y) const {
        const int x = glsl::min(padded_x, tile.size.width - 1), y = glsl::min(padded_y, tile.size.height - 1);
        const glsl::View view = tile.view(n);
        const EyeRay rays[] = {tile.ray(view, 0, x, y), tile.ray(view, 1, x, y)};
        const Surface surface = surfaces(n, x, y);
        const vec4 candidates = candidates_of(surface, Extremes::in_square(extremes_in_rows, n, x, y));
        const vec3 left = rays[0].linear(candidates[0]), right = rays[1].linear(candidates[1]);
        if (x == padded_x && y == padded_y) colours(n, x, y) = front_colour(surface, rays, left, right);

        const auto mean = [](vec3 colour) { return (colour.x + colour.y + colour.z) * (1.0f / 3); };
        PlaneWriter<kGeometryInputs> planes;
        planes.add_colour(left);
        planes.add_colour(right);
        planes.add_difference(mean(left - right));
        MIDVIEW_UNROLL
        for (int i = 0; i < kCandidates; ++i) {
            planes.add_difference(mean(glsl::abs(rays[0].linear(candidates[i]) - rays[1].linear(candidates[i]))));
        }
        const float filled = in_pixels(surface.filled);
        MIDVIEW_UNROLL
        for (int i = 0; i < kCandidates; ++i) planes.add(nn::squash(candidates[i] - filled));
        planes.add(vec2(surface.is_seen_by(0), surface.is_seen_by(1)));
        planes.add(vec4(rays[0].visibility(filled), rays[1].visibility(filled)));
        planes.add_placement(surface, edges(n, x, y), rays[0]);
        planes.store(input, n, padded_x, padded_y);
    }
};

/// The disparities at which the two eyes are sampled.
struct alignas(4) SampleDisparities {
    Disparity of_eye[kEyes];
};

/// Applies the geometry stage's output, and writes the colour stage's input. It runs over the padded tile too.
struct ChooseSamples {
    static constexpr int kOutputsOfEye = 5;
    static constexpr int kOpacity = kEyes * kOutputsOfEye;
    static constexpr int kBlur = kOpacity + 1;

    Tile tile;
    Inpainting inpainting;
    TensorView<const Half> geometry;
    TensorView<SampleDisparities> disparities;
    TensorView<Half> input;

    struct Sample {
        Disparity disparity;
        vec3 colour;
        vec2 visibility;
    };

    /// A candidate on the eye's own surface moves the sample. A candidate on another surface mixes its colour in
    /// instead, because a disparity between two surfaces would sample an arbitrary place.
    MIDVIEW_HD static Sample choose(const EyeRay& ray, int eye, vec4 candidates, const float* out) {
        const vec4 logits = 3.0f * (eye == 0 ? vec4(1, out[0], out[1], out[2]) : vec4(out[0], 1, out[1], out[2]));
        const vec4 below = logits - glsl::max(glsl::max(logits.x, logits.y), glsl::max(logits.z, logits.w));
        vec4 shares(nn::exp(below.x), nn::exp(below.y), nn::exp(below.z), nn::exp(below.w));
        shares *= nn::divide(1, shares.x + shares.y + shares.z + shares.w);

        const float own = candidates[eye];
        const vec4 steps = candidates - own;
        const vec4 mixed_in = shares * glsl::clamp(glsl::abs(steps) * ray.distance() - 1.0f, 0.0f, 1.0f);
        const float disparity = own + glsl::dot(shares - mixed_in, steps) + 4 * nn::tanh(out[3] / 2);
        const vec3 sampled = ray.bicubic(disparity, out[4]);
        vec3 colour = sampled;
        MIDVIEW_UNROLL
        for (int i = 0; i < kCandidates; ++i) {
            if (i != eye && mixed_in[i] > 0)
                colour = add_weighted(colour, mixed_in[i], ray.linear(candidates[i]) - sampled);
        }
        const float sixteenths = glsl::clamp(std::rint(disparity * kSubpixels), float(-INT16_MAX), float(INT16_MAX));
        return {Disparity(sixteenths), colour, ray.visibility(own + glsl::dot(shares, steps))};
    }

    MIDVIEW_HD void operator()(int n, int padded_x, int padded_y) const {
        const int x = glsl::min(padded_x, tile.size.width - 1), y = glsl::min(padded_y, tile.size.height - 1);
        const glsl::View view = tile.view(n);
        const Surface surface = inpainting.warped.surfaces(n, x, y);
        const vec4 candidates = candidates_of(surface, Extremes::in_square(inpainting.extremes_in_rows, n, x, y));
        float out[kGeometryOutputs];
        load_planes(geometry, n, x, y, out);

        Sample left = choose(tile.ray(view, 0, x, y), 0, candidates, out);
        Sample right = choose(tile.ray(view, 1, x, y), 1, candidates, out + kOutputsOfEye);
        if (x == padded_x && y == padded_y) disparities(n, x, y) = {{left.disparity, right.disparity}};
        if (surface.is_disoccluded()) {
            const vec3 background = inpainting.background(n, x, y, 3 * out[kBlur]);
            const float opacity = nn::sigmoid(3 * out[kOpacity] + 1);
            left.colour = interpolate(left.colour, background, opacity);
            right.colour = interpolate(right.colour, background, opacity);
        }

        PlaneWriter<kColourInputs> planes;
        planes.add_colour(left.colour);
        planes.add_colour(right.colour);
        MIDVIEW_UNROLL
        for (int channel = 0; channel < 3; ++channel)
            planes.add_difference(left.colour[channel] - right.colour[channel]);
        planes.add(vec4(left.visibility, right.visibility));
        planes.add_placement(surface, inpainting.warped.edges(n, x, y), tile.ray(view, 0, x, y));
        planes.store(input, n, padded_x, padded_y);
    }
};

/// Applies the colour stage's output, and writes the plan of the rows from `first_row` on. The residual is whatever
/// turns the shaders' cheap samples into the network's colour, so the plan's coarse fields lose nothing.
struct WritePlan {
    /// Within this many baselines of an eye, the network's own weight and colour fade out, so that the eye is returned.
    static constexpr float kFadeDistance = 1.0f / 32;

    Tile tile;
    int first_row;
    Inpainting inpainting;
    TensorView<const SampleDisparities> disparities;
    TensorView<const Half> colour_input;
    TensorView<const Half> colour_output;
    ImageView<glsl::PlanTexel> plan;

    /// Returns whether an eye that counts at this position does not see the pixel's surface.
    MIDVIEW_HD static bool is_occluded(Surface surface, float position) {
        const SplatPair splats{Splat::of(surface.splats[0], 0), Splat::of(surface.splats[1], 0)};
        return leaves_out_an_eye(splats.visibility(), position);
    }

    MIDVIEW_HD void operator()(int n, int x, int row) const {
        const int y = first_row + row;
        const glsl::View view = tile.view(n);
        const Surface surface = inpainting.warped.surfaces(n, x, y);
        float out[kColourOutputs], in[nn::HalfVector::kSize];
        load_planes(colour_output, n, x, y, out);
        nn::load_channels(planes_of<kColourInputs>(colour_input, n, x, y), in);

        const vec2 distances = vec2(tile.ray(view, 0, x, y).distance(), tile.ray(view, 1, x, y).distance()) + 1e-12f;
        const float fade = nn::saturate(glsl::min(distances.x, distances.y) / kFadeDistance);
        const float evidence = 3 * out[0] + 4 * float(surface.is_seen_by(1) - surface.is_seen_by(0));
        const float weight = nn::sigmoid(nn::log(distances.x) - nn::log(distances.y) + fade * evidence);
        vec3 colour = (interpolate({in[0], in[1], in[2]}, {in[3], in[4], in[5]}, weight) + 2.0f) * (255.0f / 4);
        colour = add_weighted(colour, fade * (255.0f / 8), {out[1], out[2], out[3]});
        if (surface.is_disoccluded()) colour += inpainting.texture(n, x, y);

        const int right_weight = int(floorf(weight * glsl::kFullWeight + 0.5f));
        const bool right_is_main = 2 * right_weight > glsl::kFullWeight;
        const SampleDisparities samples = disparities(n, x, y);
        unsigned fields = unsigned(is_occluded(surface, view.position)) << 31 | right_weight << glsl::kWeightShift;
        const Disparity main = right_is_main ? samples.of_eye[1] : samples.of_eye[0];
        const Disparity other = right_is_main ? samples.of_eye[0] : samples.of_eye[1];

        const ivec2 pixel(x, tile.top + y);
        const StereoPair& eyes = tile.inputs.doubled;
        const glsl::ivec4 entry(main, other, 0, int(fields) >> 16);
        const vec3 sampled = 255.0f * glsl::sampled_colour(eyes.left, eyes.right, tile.views, view, pixel, entry);
        MIDVIEW_UNROLL
        for (int channel = 0; channel < 3; ++channel) {
            const float level = std::rint(glsl::clamp(colour[channel], 0.0f, 255.0f));
            const int residual = int(std::rint(level - sampled[channel]));
            fields |= unsigned(residual + glsl::kResidualBias) << channel * glsl::kResidualBits;
        }
        plan(view.plan_corner.x + pixel.x, view.plan_corner.y + pixel.y) = {main, other, std::int16_t(fields),
                                                                            std::int16_t(fields >> 16)};
    }
};

}  // namespace midview::view_net
