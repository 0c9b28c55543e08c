// Failures that reach the user. A message names the file or option, the cause and the remedy.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace midview {

/// A failure that makes the program exit with 1.
class Error : public std::runtime_error {
public:
    template <class... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The command line or the call is wrong, whatever the files hold. The program exits with 2.
class UsageError : public Error {
public:
    using Error::Error;
};

/// An allocation was refused. What was made before it is intact, so a smaller request may follow.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

/// The CUDA or OpenGL context is gone, with all that it held. Nothing more can run on it.
class DeviceLost : public Error {
public:
    using Error::Error;
};

}  // namespace midview
