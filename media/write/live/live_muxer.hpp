// Containers that go to a pipe or over the network. Each packet is sent as soon as it is written.
#pragma once

#include "media/write/live/patience.hpp"
#include "media/write/muxer.hpp"

namespace midview {

/// A stream's receiver cannot be reached or has gone away. A new muxer may reach it again.
class ReceiverLost : public Error {
public:
    using Error::Error;
};

/// These wait for the other end while the patience lasts, as do the muxers' calls, and then throw Interrupted.
/// Destroying a muxer ends its container properly. A pipe's muxer throws ReaderGone once the pipe is closed.
std::unique_ptr<Muxer> open_pipe_muxer(const std::string& path, const char* format, Patience& patience);
std::unique_ptr<Muxer> open_stream_muxer(const std::string& url, const char* format, Patience& patience);

}  // namespace midview
