// Small stereo inputs, and what a source makes of them.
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
/// The same for a command that must succeed. Returns what it printed.
std::string shell(const ScratchFolder& folder, const std::string& command);

/// Smooth enough to come through chroma subsampling and stretching; each seed gives another.
Image<Rgb> smooth_picture(Size size, int seed = 0);
Image<Rgb> plain_picture(Size size, Rgb colour);
Image<Rgb> side_by_side(const Image<Rgb>& first, const Image<Rgb>& second);

/// A frame as the pipeline receives it.
struct ShownFrame {
    Image<Rgb> left;
    Image<Rgb> right;
    std::shared_ptr<const DecodedFrame> frame;
};

ShownFrame show(std::shared_ptr<const DecodedFrame> frame, const Device& device = Device::cpu());
std::vector<ShownFrame> read_frames(const std::vector<std::string>& inputs, const SourceSettings& settings = {},
                                    const Device& device = Device::cpu());
SourceSettings with_layout(Layout layout);

/// The message of the Error that the call throws; empty if it throws none.
std::string failure_of(const std::function<void()>& call);

}  // namespace midview
