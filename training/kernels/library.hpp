// The functions that training/native.py calls. The CPU library ignores `stream`; the CUDA library queues its work
// there.
#pragma once

#include "ray_tracer.hpp"
#include "scene_builder.hpp"
#include "sgm.hpp"

namespace midview::training {

/// A batch of scenes to lay out and render.
struct RenderJob {
    const std::uint32_t* seeds;
    const SceneRequest* requests;
    const Camera* cameras;  ///< `views` for each scene.
    Scene* scenes;          ///< Scratch.
    float* planes;          ///< The result: red, green, blue and disparity for each camera.
    int count, views, width, height;

    TRAINING_HD void build(int scene) const {
        SceneBuilder(scenes[scene], seeds[scene], requests[scene], width, height).build();
    }
    TRAINING_HD void render(int view, int x, int y) const {
        render_pixel(scenes[view / views], cameras[view], x, y, width, height,
                     planes + std::size_t(view) * 4 * width * height);
    }
};

extern "C" {
int scene_bytes();
/// Both return 0, or a CUDA error code.
int render_scenes(const RenderJob* job, void* stream);
int match_pairs(const MatchJob* job, void* stream);
}

}  // namespace midview::training
