// The owner of a POSIX file descriptor.
#pragma once

#include <unistd.h>

#include <utility>

namespace midview {

class Descriptor {
public:
    /// Takes the result of a call such as open(). A negative number is no descriptor.
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }

    int get() const { return number_; }

private:
    int number_;
};

}  // namespace midview
