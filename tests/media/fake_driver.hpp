// A stand-in for a device's driver. An ordinary file is the device, and this program's own ioctl() answers for it.
#pragma once

#include <sys/stat.h>

#include <functional>
#include <string>

#include "tests/support/files.hpp"

namespace midview {

class FakeDriver {
public:
    /// Handles one request. Returns an errno, or 0.
    using Answer = std::function<int(unsigned request, void* argument)>;

    /// Makes a file named video0 with these contents.
    FakeDriver(const std::string& contents, Answer handler);
    FakeDriver(const FakeDriver&) = delete;
    FakeDriver& operator=(const FakeDriver&) = delete;
    ~FakeDriver();

    const std::string& path() const { return path_; }
    bool owns(int descriptor) const;

    const Answer answer;

private:
    const ScratchFolder folder_;
    const std::string path_ = folder_ / "video0";
    struct stat file_ = {};
};

}  // namespace midview
