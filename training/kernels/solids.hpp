// Where a ray meets one solid, which is smooth, has a relief, or is filled with leaves.
#pragma once

#include "textures.hpp"

namespace midview::training {

struct Ray {
    Vec3 origin;
    Vec3 direction;  ///< Of unit length.
    float time;      ///< 0 at the left eye's exposure and 1 at the right eye's.

    TRAINING_HD Vec3 at(float distance) const { return origin + direction * distance; }
};

/// A point on a ray, with a normal of any length and either sign in the solid's frame. By default, the ray misses.
struct Crossing {
    float distance = 1e9f;
    Vec3 normal;
};

/// The distances along a ray that lie inside a solid.
struct Interval {
    float enter = -1e9f, leave = 1e9f;

    TRAINING_HD void narrow(float a, float b) {
        enter = fmaxf(enter, fminf(a, b));
        leave = fminf(leave, fmaxf(a, b));
    }
    TRAINING_HD void clip_to_slab(float origin, float direction) {
        narrow((-1 - origin) / direction, (1 - origin) / direction);
    }
    TRAINING_HD void clip_to_sphere(Vec3 origin, Vec3 direction, float radius) {
        const float middle = -dot(origin, direction) / dot(direction, direction);
        const Vec3 closest = origin + direction * middle;
        const float half_squared = (radius * radius - dot(closest, closest)) / dot(direction, direction);
        if (half_squared >= 0) return narrow(middle - sqrtf(half_squared), middle + sqrtf(half_squared));
        leave = -2e9f;
    }
};

/// The ray is in the frame where the solid spans -1 to 1 on each axis.
TRAINING_HD Interval intersect(Shape shape, Vec3 origin, Vec3 direction) {
    Interval inside;
    if (shape == Shape::plane) return {-origin.y / direction.y, -origin.y / direction.y};
    if (shape == Shape::ellipsoid) inside.clip_to_sphere(origin, direction, 1);
    if (shape == Shape::rounded_box) inside.clip_to_sphere(origin, direction, 1.2f);
    if (shape == Shape::cylinder) inside.clip_to_sphere(origin * Vec3{1, 0, 1}, direction * Vec3{1, 0, 1}, 1);
    if (shape != Shape::ellipsoid) inside.clip_to_slab(origin.y, direction.y);
    if (shape == Shape::box || shape == Shape::rounded_box) {
        inside.clip_to_slab(origin.x, direction.x);
        inside.clip_to_slab(origin.z, direction.z);
    }
    return inside;
}

/// The normal at `p`, in the same frame as `intersect` and of any length.
TRAINING_HD Vec3 surface_normal(Shape shape, Vec3 p) {
    const float x = fabsf(p.x), y = fabsf(p.y), z = fabsf(p.z);
    if (shape == Shape::ellipsoid) return p;
    if (shape == Shape::rounded_box) return p * p * p;
    if (shape == Shape::cylinder && y < .999f) return {p.x, 0, p.z};
    if (shape == Shape::box && fmaxf(x, z) > y) return x > z ? Vec3{1, 0, 0} : Vec3{0, 0, 1};
    return {0, 1, 0};
}

/// The shape's own norm of `p`, which is in the solid's frame: 0 at the centre and 1 on the smooth surface.
TRAINING_HD float shape_norm(const Solid& s, Vec3 p) {
    const float x = fabsf(p.x) / s.half_size.x, y = fabsf(p.y) / s.half_size.y, z = fabsf(p.z) / s.half_size.z;
    if (s.shape == Shape::ellipsoid) return length({x, y, z});
    if (s.shape == Shape::rounded_box) return powf(x * x * x + y * y * y + z * z * z, 1.f / 3);
    return fmaxf(y, s.shape == Shape::cylinder ? length({x, 0, z}) : fmaxf(x, z));
}

/// Roughly how far `p` lies outside a solid's relief, which is carved into the smooth surface.
TRAINING_HD float height_above_relief(const Solid& s, Vec3 p) {
    const Material& m = s.material;
    const bool folds = (m.seed & 0x1000080) == 0;
    const Vec3 q = p * Vec3{1, folds ? .25f : 1, folds ? .25f : 1} * (1 / m.relief_size);
    const float carved = m.relief * (.75f * noise(q, m.seed) + .25f * noise(q * 2.6f, m.seed + 1));
    return carved + (s.shape == Shape::plane ? -p.y : (shape_norm(s, p) - 1) * least(s.half_size));
}

/// Marches to the first change of sign of the height, and closes in on it by false position.
TRAINING_HD Crossing cross_relief(const Solid& s, const Ray& ray, Interval inside) {
    const Material& m = s.material;
    const float steepest = (s.shape == Shape::plane ? fabsf(ray.direction.y) : 1) + m.relief / m.relief_size;
    float before = inside.enter, after = before, height_before = 0, height_after = 0;
    for (int step = 0; (height_after = height_above_relief(s, ray.at(after))) > 0; ++step) {
        if (after >= inside.leave) return {};
        before = after;
        height_before = height_after;
        after += fmaxf(height_after / steepest, .1f * m.relief_size);
        if (step > 40 || after > inside.leave) after = inside.leave;
    }
    if (height_before == 0) return {};  // The ray starts under the surface.
    float distance = after, height = 0;
    for (int step = 0; step < 3; ++step) {
        distance = before + (after - before) * height_before / (height_before - height_after);
        height = height_above_relief(s, ray.at(distance));
        (height > 0 ? before : after) = distance;
        (height > 0 ? height_before : height_after) = height;
    }
    const auto rise = [&](Vec3 axis) {
        return height_above_relief(s, ray.at(distance) + axis * (.02f * m.relief_size)) - height;
    };
    return {distance, {rise({1, 0, 0}), rise({0, 1, 0}), rise({0, 0, 1})}};
}

/// Walks the cells of a lattice along the ray. A cell may hold a leaf, which is a disc at a random angle.
/// Fine noise gathers the leaves in clumps, and coarse noise makes the outline uneven.
TRAINING_HD Crossing cross_leaves(const Solid& s, const Ray& ray, Interval inside) {
    const Material& m = s.material;
    const float size = m.cutout_size;
    const Vec3 d = ray.direction, ahead{copysignf(1, d.x), copysignf(1, d.y), copysignf(1, d.z)};
    Vec3 cell = round_down(ray.at(inside.enter) * (1 / size));
    float enter = inside.enter;
    for (int step = 0; step < 96 && enter < inside.leave; ++step) {
        const Vec3 centre = (cell + all(.5f)) * size;
        const Vec3 walls = (centre + ahead * (.5f * size) - ray.origin) * reciprocal(d);
        const float leave = least(walls);
        Random leaf{hash(cell, m.seed)};
        const Vec3 normal = leaf.in_cube(), middle = centre + normal * (.2f * size);
        const float distance = dot(middle - ray.origin, normal) / dot(d, normal);
        if (distance > enter && distance < fminf(leave, inside.leave) &&
            length(ray.at(distance) - middle) < leaf.uniform(.35f, .7f) * size) {
            const float outside = shape_norm(s, centre) + .7f * noise(centre * (3 / s.half_size.x), m.seed + 1) - 1.2f;
            if (noise(cell * .27f, m.seed) > m.cutout_share + outside) return {distance, normal};
        }
        cell = cell + ahead * (leave == walls.x ? Vec3{1, 0, 0} : leave == walls.y ? Vec3{0, 1, 0} : Vec3{0, 0, 1});
        enter = leave;
    }
    return {};
}

/// The first crossing between the distances `from` and `to`, along a ray in the solid's frame.
TRAINING_HD Crossing cross_solid(const Solid& s, const Ray& ray, float from, float to) {
    const Material& m = s.material;
    const Vec3 scale = reciprocal(s.half_size);
    Interval inside = intersect(s.shape, ray.origin * scale, ray.direction * scale);
    if (s.shape == Shape::plane && m.relief > 0) {
        inside = {};
        inside.clip_to_slab(2 * ray.origin.y / m.relief - 1, 2 * ray.direction.y / m.relief);
    }
    if (inside.enter > inside.leave || inside.enter >= to || inside.leave <= from) return {};
    if (m.relief > 0 || m.cutout == Cutout::leaves) {
        inside.narrow(from, to);
        return m.relief > 0 ? cross_relief(s, ray, inside) : cross_leaves(s, ray, inside);
    }
    for (int side = 0; side < 2; ++side) {
        const float distance = side == 0 ? inside.enter : inside.leave;
        if (distance > from && distance < to && !is_cut_out(m, ray.at(distance))) {
            return {distance, surface_normal(s.shape, ray.at(distance) * scale) * scale};
        }
    }
    return {};
}

}  // namespace midview::training
