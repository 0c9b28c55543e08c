// A locale with a decimal comma, as a program that embeds the library may set one.
#pragma once

#include <locale>

#include "tests/support/files.hpp"

namespace midview {

/// Sets both the C and the C++ locale for its lifetime. It compiles the locale itself, because few machines have one
/// installed.
class CommaLocale {
public:
    CommaLocale();
    ~CommaLocale();

    bool active() const;

private:
    ScratchFolder folder_;
    std::locale before_;
};

}  // namespace midview
