#include "tests/media/fake_driver.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>

namespace midview {
namespace {

std::atomic<FakeDriver*> loaded[2];

}  // namespace

FakeDriver::FakeDriver(const std::string& contents, Answer handler) : answer(std::move(handler)) {
    write_file(path_, contents);
    EXPECT_EQ(stat(path_.c_str(), &file_), 0);
    loaded[loaded[0] != nullptr] = this;
}

FakeDriver::~FakeDriver() {
    loaded[loaded[0] != this] = nullptr;
}

bool FakeDriver::owns(int descriptor) const {
    struct stat status = {};
    return fstat(descriptor, &status) == 0 && status.st_ino == file_.st_ino && status.st_dev == file_.st_dev;
}

}  // namespace midview

extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept {
    va_list arguments;
    va_start(arguments, request);
    void* const argument = va_arg(arguments, void*);
    va_end(arguments);
    for (midview::FakeDriver* const driver : midview::loaded) {
        if (!driver || !driver->owns(descriptor)) continue;
        errno = driver->answer(unsigned(request), argument);
        return errno == 0 ? 0 : -1;
    }
    return int(syscall(SYS_ioctl, descriptor, request, argument));
}
