// Lays out random scenes of three kinds: floating clutter, rooms and streets.
#pragma once

#include "scene.hpp"

namespace midview::training {

class SceneBuilder {
public:
    TRAINING_HD SceneBuilder(Scene& scene, std::uint32_t seed, SceneRequest request, int width, int height)
        : scene_(scene),
          random_{hash(seed)},
          width_(width),
          height_(height),
          focal_(request.focal),
          nearest_(request.nearest) {}

    TRAINING_HD void build() {
        scene_.count = 0;
        scene_.focal = focal_;
        scene_.near_plane = focal_ / nearest_;
        farthest_ = nearest_ * (random_.chance(.25f) ? random_.uniform(.01f, .1f) : random_.uniform(.1f, .6f));
        saturation_ = random_.log_uniform(.12f, 1);
        object_scale_ = random_.log_uniform(.5f, 2);
        plainness_ = random_.uniform(0, .5f);
        relief_share_ = random_.uniform(0, .45f);
        drift_ = random_.chance(.08f) ? 2.5f : 0;
        add_light_and_sky();

        const float kind = random_.uniform();
        if (kind < .31f) {
            build_clutter();
        } else if (kind < .73f) {
            build_room();
        } else {
            build_street();
        }
    }

private:
    TRAINING_HD void add_light_and_sky() {
        scene_.towards_light = unit({random_.uniform(-1, 1), random_.uniform(-1, .05f), random_.uniform(-1, -.1f)});
        scene_.light_colour = all(1) + random_.in_cube() * .08f;
        scene_.ambient = random_.uniform(.25f, .9f);
        scene_.shadow = random_.uniform(.1f, .8f);
        scene_.unevenness = random_.uniform(0, .7f);
        scene_.uneven_size = random_.log_uniform(80, 400) / (.5f * nearest_);
        const float brightness = random_.log_uniform(.55f, 1.5f);
        scene_.horizon_colour = (Vec3{.9f, .93f, .97f} + random_.in_cube() * .06f) * brightness;
        scene_.zenith_colour = mix(scene_.horizon_colour, Vec3{.3f, .5f, .9f} * brightness, random_.uniform());
        scene_.clouds = random_.chance(.5f) ? random_.uniform() : 0;
    }

    /// Solids at any angle in front of a wall, sometimes with a floor and a side wall.
    TRAINING_HD void build_clutter() {
        choose_ground(random_.uniform(-1.5f, .2f), random_.uniform(farthest_, nearest_), .15f, 3);
        add_back_wall();
        if (random_.chance(.6f)) add_ground();
        if (random_.chance(.3f)) add_side_wall();
        const float upright_share = random_.chance(.5f) ? .7f : 0;
        for (int count = int(random_.uniform(14, kMaxSolids)); scene_.count < count;) add_floating(upright_share);
    }

    /// Things that stand on a floor or a table, between walls that are often plain.
    TRAINING_HD void build_room() {
        const float bottom = nearest_ * random_.uniform(.7f, 1);
        farthest_ = bottom * random_.uniform(.2f, .7f);
        choose_ground(random_.uniform(-1.6f, 0), bottom, .05f, .7f);
        plainness_ = random_.uniform(0, .6f);
        add_back_wall();
        add_ground();
        if (random_.chance(.4f)) add_side_wall();
        for (int posters = int(random_.uniform(0, 6)); posters > 0; --posters) add_poster(scene_.solids[0]);
        const int count = scene_.count + int(random_.log_uniform(7, 52));
        const float standing_share = random_.uniform(.4f, .9f);
        while (scene_.count < count) {
            if (random_.chance(standing_share)) {
                add_standing(random_.uniform(farthest_, bottom));
            } else {
                add_floating(.6f);
            }
        }
    }

    /// A road or open ground up to the horizon under a sky, with buildings, cars, trees, poles, wires and fences.
    /// Some are mostly plants, as a park or a wood is.
    TRAINING_HD void build_street() {
        const float bottom = nearest_ * random_.uniform(.4f, .95f);
        farthest_ = .04f * bottom;
        choose_ground(random_.uniform(-.45f, .15f), bottom, .04f, random_.chance(.6f) ? .15f : 1.5f);
        metre_ = camera_height_ / random_.uniform(1.2f, 2.2f);
        scene_.ambient = random_.uniform(.12f, .8f);
        scene_.shadow *= .3f;
        scene_.towards_light = unit({random_.uniform(-1, 1), random_.uniform(-1, -.3f), random_.uniform(-1, .6f)});

        Material& road = add_ground().material;
        road.grain = metre_ * random_.log_uniform(.5f, 4);
        if (road.relief == 0 && random_.chance(.85f)) {
            road.colour = random_.colour(.06f) * .7f;
            road.pattern = random_.chance(.7f) ? Pattern::road_markings : Pattern::none;
            road.pattern_colour = all(random_.uniform(.7f, 1.1f));
            road.pattern_size = metre_ * random_.uniform(2.5f, 4);
            road.noise = random_.log_uniform(.02f, .4f);
            road.dead_leaves *= .1f;
            road.saturation = .05f;
        }

        const float buildings = random_.uniform(0, .25f), cars = buildings + random_.uniform(0, .35f);
        const float plants = random_.uniform(.2f, .9f), crown_scale = random_.log_uniform(.8f, 2.2f);
        for (int count = int(random_.uniform(16, kMaxSolids - 5)); scene_.count < count;) {
            const float kind = random_.uniform(), other = random_.uniform();
            const float disparity = nearest_ * random_.log_uniform(.06f, .85f);
            if (kind < buildings) {
                add_building(disparity * .4f);
            } else if (kind < cars) {
                add_car(disparity);
            } else if (random_.chance(plants)) {
                add_tree(disparity * .8f, crown_scale);
            } else if (other < .45f) {
                add_pole(disparity);
            } else if (other < .7f) {
                add_fence(disparity);
            } else {
                add_standing(disparity * .7f);
            }
        }
    }

    /// `horizon` is the horizon's row, in picture heights from the centre; `bottom` is the ground's disparity in the
    /// last row. `roll` and `yaw` bound the random turn of the ground's axes.
    TRAINING_HD void choose_ground(float horizon, float bottom, float roll, float yaw) {
        down_ = unit({random_.uniform(-roll, roll), 1, -horizon * height_ / focal_});
        camera_height_ = dot(down_, point(0, .5f, bottom));
        const float angle = random_.uniform(-yaw, yaw);
        across_ = unit(cross(down_, {sinf(angle), 0, cosf(angle)}));
    }

    /// The point seen at (x, y), in picture widths and heights from the centre.
    TRAINING_HD Vec3 point(float x, float y, float disparity) const {
        return Vec3{x * width_, y * height_, focal_} * (1 / disparity);
    }

    TRAINING_HD Vec3 random_ground_point(float disparity) {
        const Vec3 level = point(random_.uniform(-.65f, .75f), 0, disparity);
        return level + Vec3{0, (camera_height_ - dot(down_, level)) / down_.y, 0};
    }

    /// `pixel` is the length that one pixel covers on the surface.
    TRAINING_HD Material random_material(float pixel) {
        Material m;
        m.seed = random_.bits();
        m.colour = random_.colour(saturation_);
        m.pattern_colour = random_.colour(saturation_);
        m.saturation = saturation_;
        const bool plain = random_.chance(plainness_);
        const float contrast = plain ? random_.log_uniform(.01f, .1f) : random_.log_uniform(.1f, 1);
        m.grain = random_.log_uniform(20, 160) * pixel;
        m.noise = contrast * random_.log_uniform(.1f, 1.2f);
        if (random_.chance(.5f)) m.dead_leaves = fminf(1, contrast * random_.uniform(.5f, 3));
        if (random_.chance(plain ? .12f : .4f)) m.pattern = Pattern(int(random_.uniform(1, 6)));
        m.pattern_size = random_.log_uniform(5, 60) * pixel;
        if (random_.chance(.3f)) m.bumps = random_.uniform(0, plain ? .25f : .8f);
        if (random_.chance(.4f)) m.gloss = random_.log_uniform(.05f, 1);
        m.shininess = random_.log_uniform(6, 400);
        if (random_.chance(.16f)) m.reflectance = random_.log_uniform(.02f, .55f);
        return m;
    }

    /// `spin` gives the first axis, after its part along `axis` is removed.
    TRAINING_HD Solid& add(Shape shape, Vec3 centre, Vec3 half_size, Vec3 axis, Vec3 spin) {
        const Vec3 third = unit(cross(spin, axis));
        const Material material = random_material(fmaxf(centre.z, scene_.near_plane) / focal_);
        scene_.radii[scene_.count] = shape == Shape::plane ? 1e9f : length(half_size);
        return scene_.solids[scene_.count++] = {shape,     centre, {cross(axis, third), axis, third},
                                                half_size, 0,      material};
    }

    /// Adds an upright solid whose underside is `lift` above `foot`.
    TRAINING_HD Solid& add_upright(Shape shape, Vec3 foot, Vec3 half_size, Vec3 spin, float lift = 0) {
        return add(shape, foot - down_ * (half_size.y + lift), half_size, down_, spin);
    }

    TRAINING_HD Solid& add_ground() {
        Solid& ground = add(Shape::plane, random_ground_point(.5f * nearest_), all(1), down_, across_);
        if (random_.chance(.4f * relief_share_)) carve(ground.material, random_.log_uniform(8, 60) / nearest_);
        return ground;
    }

    TRAINING_HD void add_back_wall() {
        const float slant = fminf(.6f, .35f * focal_ / width_) * random_.uniform();
        const Vec3 normal = unit({random_.uniform(-slant, slant), random_.uniform(-slant, slant), 1});
        const Vec3 spin = random_.chance(.6f) ? across_ : random_.in_cube();
        Material& wall = add(Shape::plane, point(0, 0, farthest_), all(1), normal, spin).material;
        if (random_.chance(.5f * relief_share_)) carve(wall, random_.log_uniform(15, 150) / farthest_);
    }

    TRAINING_HD void add_side_wall() {
        const float side = random_.sign();
        const Vec3 normal = unit({1, random_.uniform(-.1f, .1f), side * random_.uniform(0, 1.5f) * width_ / focal_});
        add(Shape::plane, point(.5f * side, 0, .8f * random_.uniform(farthest_, nearest_)), all(1), normal, down_);
    }

    TRAINING_HD void add_poster(const Solid& wall) {
        const Vec3 at =
            wall.centre + (wall.axes[0] * random_.uniform(-.5f, .5f) + wall.axes[2] * random_.uniform(-.25f, .25f)) *
                              (width_ / farthest_);
        const Vec3 pixels{random_.log_uniform(15, 110), random_.log_uniform(.5f, 30), random_.log_uniform(15, 110)};
        add(Shape::box, at, pixels * (1 / farthest_), wall.axes[1], wall.axes[0]);
    }

    TRAINING_HD Shape random_shape() { return Shape(int(random_.uniform(0, 4))); }

    TRAINING_HD Vec3 random_half_size(float pixel) {
        const Vec3 aspect{random_.log_uniform(.4f, 1.6f), random_.log_uniform(.4f, 1.6f),
                          random_.log_uniform(.4f, 1.6f)};
        return aspect * (random_.log_uniform(12, 120) * object_scale_ * pixel);
    }

    TRAINING_HD void cut_out(Material& material, Cutout cutout, float size) {
        material.cutout = cutout;
        material.cutout_size = size;
        material.cutout_share = random_.uniform(.35f, .65f);
    }

    TRAINING_HD void carve(Material& material, float depth) {
        material.relief = depth;
        material.relief_size = depth * random_.log_uniform(.6f, 3);
    }

    /// Turns some solids into foliage, lattices, hair or glass, and gives others lumps or folds.
    TRAINING_HD void vary_surface(Solid& solid, float pixel) {
        Material& material = solid.material;
        const float kind = random_.uniform(), size = random_.log_uniform(7, 50) * pixel;
        if (kind < .03f) {
            cut_out(material, Cutout::leaves, .7f * size);
        } else if (kind < .11f) {
            cut_out(material, Cutout::foliage, size);
        } else if (kind < .16f) {
            cut_out(material, Cutout::lattice, size);
        } else if (kind < .2f) {
            cut_out(material, Cutout::strands, .3f * size);
        } else if (kind < .22f) {
            material.transparency = random_.uniform(.15f, .6f);
        } else if (random_.chance(relief_share_)) {
            carve(material, random_.uniform(.2f, 1) * least(solid.half_size));
        }
    }

    TRAINING_HD void add_floating(float upright_share) {
        const float disparity = random_.uniform(farthest_, .9f * nearest_), pixel = 1 / disparity;
        const bool rod = random_.chance(.22f), sheet = !rod && random_.chance(.25f);
        Vec3 half_size = random_half_size(pixel);
        if (sheet) half_size = half_size * Vec3{1.4f, 1.4f, .04f};
        if (rod) {
            const float radius = random_.log_uniform(.5f, 7);
            half_size = Vec3{radius, random_.uniform(40, 250), radius} * pixel;
        }
        Vec3 centre = point(random_.uniform(-.6f, .7f), random_.uniform(-.6f, .6f), disparity);
        centre = centre * fmaxf(1, (scene_.near_plane + .7f * length(half_size)) / centre.z);
        const Vec3 axis = random_.chance(upright_share) ? down_ : unit(random_.in_cube());
        Solid& solid = add(random_shape(), centre, half_size, axis, random_.in_cube());
        solid.drift = drift_ * pixel * random_.uniform(-1, 1) * random_.uniform();
        if (!rod) vary_surface(solid, pixel);
    }

    TRAINING_HD void add_standing(float disparity) {
        const float pixel = 1 / disparity;
        Vec3 half_size = random_half_size(pixel) * Vec3{.8f, 1.1f, .8f};
        if (random_.chance(.5f)) half_size.z = half_size.x;
        const float farther = fminf(disparity, focal_ / (scene_.near_plane + length(half_size)));
        const Vec3 spin = random_.chance(.4f) ? across_ : random_.in_cube();
        vary_surface(add_upright(random_shape(), random_ground_point(farther), half_size, spin), pixel);
    }

    TRAINING_HD void add_building(float disparity) {
        const Vec3 half_size = Vec3{random_.uniform(2, 6), random_.uniform(1.5f, 7), random_.uniform(3, 14)} * metre_;
        Vec3 foot = random_ground_point(disparity) + cross(across_, down_) * half_size.z;
        foot = foot + across_ * copysignf(half_size.x + 2 * metre_, dot(foot, across_));
        Material& wall = add_upright(Shape::box, foot, half_size, across_).material;
        if (random_.chance(.7f)) {
            wall.pattern = Pattern::tiles;
            wall.pattern_size = metre_ * random_.uniform(1.2f, 3);
        }
    }

    /// A car has flat or curved panels in glossy plain paint, a dark glass cabin, a number plate and two axles.
    TRAINING_HD void add_car(float disparity) {
        const Vec3 side = unit(across_ + Vec3{0, 0, random_.chance(.75f) ? 0 : random_.uniform(-3, 3)});
        const Vec3 ahead = unit(cross(side, down_));
        const Vec3 body_size = Vec3{.95f, random_.uniform(.4f, .55f), random_.uniform(1.8f, 2.4f)} * metre_;
        const Vec3 foot = random_ground_point(fminf(disparity, focal_ / (scene_.near_plane + body_size.z)));
        const Vec3 cabin_size = body_size * Vec3{.9f, 1.5f, random_.uniform(.5f, .8f)};
        Material& paint = add_upright(Shape::rounded_box, foot, body_size, side, .2f * metre_).material;
        paint.noise *= .1f;
        paint.dead_leaves *= random_.uniform() * random_.uniform();
        paint.bumps *= .15f;
        paint.pattern = Pattern::none;
        paint.gloss = random_.uniform(.2f, 1);
        paint.reflectance = random_.uniform(.04f, .45f);
        paint.relief = random_.chance(.4f) ? random_.uniform(.02f, .15f) * metre_ : 0;
        paint.relief_size = random_.uniform(.6f, 1.5f) * metre_;
        // A box that is pitched, and sunk into the body, leaves a flat windscreen and a rear window in sight.
        const Vec3 pitched = unit(down_ + ahead * (random_.sign() * random_.uniform(.3f, .7f)));
        Solid& cabin = random_.chance(.5f) ? add_upright(Shape::rounded_box, foot, cabin_size, side, .3f * metre_)
                                           : add(Shape::box, foot - down_ * (.6f * metre_),
                                                 Vec3{.7f, .5f, 1.1f} * metre_, pitched, side);
        Material& glass = cabin.material = paint;
        glass.colour = all(random_.uniform(.03f, .25f));
        glass.dead_leaves = 0;
        glass.transparency = random_.chance(.6f) ? random_.uniform(.1f, .5f) : 0;
        add_upright(Shape::box, foot, {.26f * metre_, .06f * metre_, .95f * body_size.z}, side,
                    .1f * metre_ + body_size.y);
        for (int end = -1; end <= 1; end += 2) {
            const Vec3 centre = foot + ahead * (.55f * end * body_size.z) - down_ * (.32f * metre_);
            add(Shape::cylinder, centre, Vec3{.32f, .75f, .32f} * metre_, cross(down_, ahead), down_).material.colour =
                all(.1f);
        }
    }

    /// A tree, or a bush where it has no trunk.
    TRAINING_HD void add_tree(float disparity, float crown_scale) {
        const float trunk = random_.chance(.4f) ? random_.uniform(1.5f, 3.5f) * metre_ : 0;
        const float crown = crown_scale * (.5f * trunk + random_.log_uniform(.4f, 1.6f) * metre_);
        disparity = fminf(disparity, focal_ / (scene_.near_plane + 1.5f * crown));
        const Vec3 foot = random_ground_point(disparity), half_size = (all(1) + random_.in_cube() * .3f) * crown;
        const float radius = random_.log_uniform(.05f, .3f) * metre_;
        if (trunk > 0) add_upright(Shape::cylinder, foot, {radius, .8f * trunk, radius}, across_);
        const Vec3 centre = foot - down_ * (trunk + .45f * crown);
        Material& leaves = add(Shape::ellipsoid, centre, half_size, unit(random_.in_cube()), across_).material;
        leaves.colour = mix(leaves.colour, Vec3{.25f, .4f, .15f}, .7f) * random_.uniform(.5f, 1.3f);
        leaves.pattern = Pattern::none;
        leaves.grain = random_.log_uniform(8, 40) / disparity;
        leaves.noise = random_.uniform(.5f, 1.3f);
        leaves.reflectance = 0;
        cut_out(leaves, Cutout::leaves, fmaxf(random_.log_uniform(2.5f, 14) / disparity, crown / 40));
    }

    /// A pole, sometimes with a sign or a wire.
    TRAINING_HD void add_pole(float disparity) {
        const Vec3 foot = random_ground_point(disparity);
        const float radius = fmaxf(random_.log_uniform(.02f, .12f) * metre_, .5f / disparity);
        const float height = random_.uniform(1, 6) * metre_, extra = random_.uniform();
        add_upright(Shape::cylinder, foot, {radius, height / 2, radius}, across_);
        if (extra < .35f) {
            const Vec3 half_size{random_.uniform(.2f, .6f) * metre_, random_.uniform(.2f, .5f) * metre_, 1.5f * radius};
            add_upright(random_shape(), foot, half_size, across_, .8f * height);
        } else if (extra < .65f) {
            const float wire = random_.uniform(.4f, 1.5f) / disparity;
            const Vec3 along = unit(across_ + random_.in_cube() * Vec3{0, .3f, 1});
            add(Shape::cylinder, foot - down_ * (height * random_.uniform(.3f, 1)), {wire, 12 * metre_, wire}, along,
                down_);
        }
    }

    TRAINING_HD void add_fence(float disparity) {
        const Vec3 half_size = Vec3{random_.uniform(1, 6), random_.uniform(.3f, 1.1f), .002f} * metre_;
        Material& mesh = add_upright(Shape::box, random_ground_point(disparity), half_size, random_.in_cube()).material;
        cut_out(mesh, random_.chance(.7f) ? Cutout::lattice : Cutout::strands, random_.log_uniform(8, 45) / disparity);
    }

    Scene& scene_;
    Random random_;
    float width_, height_, focal_;
    float nearest_, farthest_ = 0;  ///< Disparities.
    float saturation_ = 0, object_scale_ = 0, drift_ = 0;
    float relief_share_ = 0;
    float plainness_ = 0;  ///< The share of surfaces with almost no texture.
    Vec3 down_, across_;   ///< The ground's normal, and its direction to the right.
    float camera_height_ = 0, metre_ = 0;
};

}  // namespace midview::training
