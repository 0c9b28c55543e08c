// Runs a pipeline whose settings a test changes between frames.
#pragma once

#include "pipeline/pipeline.hpp"

namespace midview {

struct PipelineRun {
    explicit PipelineRun(const Device& device, Settings initial = {})
        : pipeline(device), settings(std::move(initial)) {}

    Frame analyse(const Pipeline::Input& input) { return pipeline.analyse(input, resolve(settings)); }
    std::shared_ptr<const Picture> process(const Pipeline::Input& input) {
        return pipeline.process(input, resolve(settings));
    }

    Pipeline pipeline;
    Settings settings;
};

inline Image<Rgb> pixels_of(const Picture& picture) {
    Image<Rgb> pixels(picture.size());
    picture.read(pixels);
    return pixels;
}

inline Image<Rgb> view_of(PipelineRun& run, const Pipeline::Input& input) {
    return pixels_of(*run.process(input));
}

}  // namespace midview
