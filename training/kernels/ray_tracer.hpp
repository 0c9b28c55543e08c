// Ray-traces a scene, with shadows, highlights, one bounce of reflection or transmission, and exact disparity.
#pragma once

#include <cstddef>

#include "solids.hpp"

namespace midview::training {

struct Hit {
    float distance = 1e8f;
    int solid = -1;  ///< Negative for the sky.
    Vec3 local;      ///< The point in the solid's frame.
    Vec3 normal;     ///< Faces the ray.
};

/// The solids whose bounding spheres come within `margin`, plus `spread` times their distance, of the ray's line.
TRAINING_HD SolidSet solids_near(const Scene& scene, const Ray& ray, float margin, float spread) {
    SolidSet near = 0;
    for (int i = 0; i < scene.count; ++i) {
        const Vec3 to = scene.solids[i].centre + Vec3{0, scene.solids[i].drift * ray.time, 0} - ray.origin;
        const Vec3 off = cross(to, ray.direction);
        const float reach = scene.radii[i] + margin + spread * (fabsf(dot(to, ray.direction)) + scene.radii[i]);
        near |= SolidSet(dot(off, off) <= reach * reach) << i;
    }
    return near;
}

TRAINING_HD int lowest_bit(SolidSet set) {
#ifdef __CUDA_ARCH__
    return __ffsll(static_cast<long long>(set)) - 1;
#else
    return __builtin_ctzll(set);
#endif
}

TRAINING_HD Hit trace(const Scene& scene, const Ray& ray, SolidSet solids) {
    Hit hit;
    const float from = fmaxf(0, scene.near_plane - ray.origin.z) / (fabsf(ray.direction.z) + 1e-9f);
    for (; solids != 0; solids &= solids - 1) {
        const int index = lowest_bit(solids);
        const Solid& s = scene.solids[index];
        const auto rotate = [&](Vec3 v) { return Vec3{dot(v, s.axes[0]), dot(v, s.axes[1]), dot(v, s.axes[2])}; };
        const Ray local{rotate(ray.origin - s.centre - Vec3{0, s.drift * ray.time, 0}), rotate(ray.direction), 0};
        const Crossing crossing = cross_solid(s, local, from, hit.distance);
        if (crossing.distance >= hit.distance) continue;
        const Vec3 n = crossing.normal;
        const Vec3 normal = unit(s.axes[0] * n.x + s.axes[1] * n.y + s.axes[2] * n.z);
        hit = {crossing.distance, index, local.at(crossing.distance),
               dot(normal, ray.direction) > 0 ? normal * -1 : normal};
    }
    return hit;
}

/// Tests points for shadow. The samples of one pixel mostly lie together, so they share one list of solids.
class ShadowTester {
public:
    TRAINING_HD bool is_lit(const Scene& scene, Vec3 point, float footprint, float time) {
        const Ray ray{point, scene.towards_light, time};
        if (length(point - listed_at_) > margin_) {
            listed_at_ = point;
            margin_ = 6 * footprint;
            solids_ = solids_near(scene, ray, margin_, 0);
            // Walls and floors are endless, and would shade everything.
            for (int i = 0; i < scene.count && scene.solids[i].shape == Shape::plane; ++i)
                solids_ &= ~(SolidSet(1) << i);
        }
        return trace(scene, ray, solids_).solid < 0;
    }

private:
    Vec3 listed_at_;
    float margin_ = -1;
    SolidSet solids_ = 0;
};

/// The colour of a hit under direct and ambient light. `direct` is the share of the direct light that reaches it.
TRAINING_HD Vec3 shade(const Scene& scene, const Ray& ray, const Hit& hit, float footprint, float direct) {
    if (hit.solid < 0) return sky_colour(scene, ray.direction);
    const Material& m = scene.solids[hit.solid].material;
    Vec3 normal = hit.normal;
    if (m.bumps > 0) {
        const Vec3 q = hit.local * (4 / m.grain);
        const float strength = m.bumps * saturate(m.grain / footprint / 4 - 1);
        normal = unit(normal + Vec3{noise(q, 1) - .5f, noise(q, 2) - .5f, 0} * strength);
    }
    const float uneven = 1 + scene.unevenness * (noise(ray.at(hit.distance) * (1 / scene.uneven_size), 3) - .5f) *
                                 saturate(scene.uneven_size / footprint / 8 - 1);
    // Less ambient light reaches the leaves deep in a plant.
    const float openness = m.cutout == Cutout::leaves ? powf(shape_norm(scene.solids[hit.solid], hit.local), 2) : 1;
    const float ambient = scene.ambient * (1 - .15f * normal.y) * uneven * openness;
    const float diffuse = (1.25f - scene.ambient) * direct * fmaxf(0, dot(normal, scene.towards_light));
    const float highlight = powf(fmaxf(1e-6f, dot(normal, unit(scene.towards_light - ray.direction))), m.shininess);
    const Vec3 colour = albedo(m, hit.local, footprint / sqrtf(fmaxf(.03f, -dot(hit.normal, ray.direction))));
    return colour * (all(ambient) + scene.light_colour * diffuse) + scene.light_colour * (m.gloss * direct * highlight);
}

/// The colour seen along a camera's ray. A surface that both reflects and transmits does so on alternate samples.
TRAINING_HD Vec3 radiance(const Scene& scene, const Ray& ray, SolidSet solids, ShadowTester& shadows, int sample) {
    const Hit hit = trace(scene, ray, solids);
    if (hit.solid < 0) return sky_colour(scene, ray.direction);
    const float footprint = hit.distance / scene.focal;
    const Vec3 above = ray.at(hit.distance) + hit.normal * (.3f * footprint);
    const Vec3 colour =
        shade(scene, ray, hit, footprint, shadows.is_lit(scene, above, footprint, ray.time) ? 1 : scene.shadow);

    const Material& m = scene.solids[hit.solid].material;
    if (m.reflectance == 0 && m.transparency == 0) return colour;
    const bool transmits = m.transparency > 0 && (m.reflectance == 0 || sample % 2 == 0);
    const float cosine = -dot(ray.direction, hit.normal);
    const float fresnel = m.reflectance + .5f * powf(fmaxf(1e-6f, 1 - cosine), 5);
    const Ray onward = transmits ? ray : Ray{above, ray.direction + hit.normal * (2 * cosine), ray.time};
    const Hit second =
        trace(scene, onward, transmits ? solids & ~(SolidSet(1) << hit.solid) : solids_near(scene, onward, 0, 0));
    const Vec3 other =
        shade(scene, onward, second, second.distance / scene.focal + (transmits ? 0 : 2 * footprint), .7f);
    return mix(colour, other, transmits ? m.transparency : fresnel);
}

/// Writes pixel (x, y) of four planes: red, green and blue from four samples, and the disparity at the pixel's centre.
TRAINING_HD void render_pixel(const Scene& scene, const Camera& camera, int x, int y, int width, int height,
                              float* planes) {
    const auto ray = [&](float dx, float dy) {
        const Vec3 direction{float(x) - camera.centre_x + dx, float(y) - camera.centre_y + dy, camera.focal};
        return Ray{camera.origin, unit(direction), camera.origin.x};
    };
    const Ray central = ray(0, 0);
    const SolidSet solids = solids_near(scene, central, 0, 1 / camera.focal);
    ShadowTester shadows;
    Vec3 light;  // Samples add up as linear light, with a gamma of 2.
    for (int sample = 0; sample < 4; ++sample) {
        const int row = 0x2031 >> 4 * sample & 3;  // A rotated grid.
        const Vec3 colour =
            radiance(scene, ray((float(sample) - 1.5f) / 4, (float(row) - 1.5f) / 4), solids, shadows, sample);
        light = light + colour * colour * .25f;
    }
    const float disparity = scene.focal / central.at(trace(scene, central, solids).distance).z;
    const float values[] = {sqrtf(light.x), sqrtf(light.y), sqrtf(light.z), disparity};
    for (int plane = 0; plane < 4; ++plane) planes[(std::size_t(plane) * height + y) * width + x] = values[plane];
}

}  // namespace midview::training
