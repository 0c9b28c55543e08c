// The owner of a POSIX file descriptor.
#pragma once

#include <unistd.h>

#include <utility>

namespace midview {

class FileDescriptor {
public:
    /// Takes the result of a call such as open(). A negative number is no descriptor.
    explicit FileDescriptor(int number = -1) : number_(number) {}
    FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    FileDescriptor& operator=(FileDescriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~FileDescriptor() {
        if (number_ >= 0) close(number_);
    }

    int get() const { return number_; }

private:
    int number_;
};

}  // namespace midview
