// Helpers that make small stereo inputs and read them back through a Source.
#pragma once

#include <string>
#include <vector>

#include "media/read/source.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

#define SKIP_WITHOUT_FFMPEG() \
    if (!::midview::has_program("ffmpeg")) GTEST_SKIP() << "the ffmpeg program is not installed"

namespace midview {

bool has_program(const std::string& name);

/// Runs a command line under bash in the folder, with $MIDVIEW set and `ffmpeg` and `ffprobe` made quiet.
Outcome run_shell(const ScratchFolder& folder, const std::string& command);
/// Runs a command line as run_shell() does, expects it to succeed, and returns its standard output.
std::string shell(const ScratchFolder& folder, const std::string& command);

/// Returns a picture that is smooth enough to survive chroma subsampling and stretching. Each seed gives another.
Image<Rgb> smooth_picture(Size size, int seed = 0);
Image<Rgb> plain_picture(Size size, Rgb colour);
Image<Rgb> side_by_side(const Image<Rgb>& first, const Image<Rgb>& second);

/// A frame's eyes as the pipeline receives them, copied to host memory.
struct RgbFrame {
    Image<Rgb> left;
    Image<Rgb> right;
    std::shared_ptr<const DecodedFrame> frame;
};

RgbFrame to_rgb_frame(std::shared_ptr<const DecodedFrame> frame, const Device& device = Device::cpu());
std::vector<RgbFrame> read_frames(const std::vector<std::string>& inputs, const SourceSettings& settings = {},
                                  const Device& device = Device::cpu());
SourceSettings with_layout(Layout layout);
/// Returns the default settings with one of them changed.
template <class T>
SourceSettings with(T SourceSettings::*setting, std::type_identity_t<T> value) {
    SourceSettings settings;
    settings.*setting = value;
    return settings;
}

/// Returns the message of the Error that `call` throws, or an empty string if it throws none.
std::string failure_of(const std::function<void()>& call);

}  // namespace midview
