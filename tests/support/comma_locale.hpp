// A process in which numbers are written as in Germany, as a program that embeds the library may set it.
#pragma once

#include <locale>

#include "tests/support/files.hpp"

namespace midview {

/// Sets both the C and the C++ locale for as long as it lives. It compiles its own, since few machines have one.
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
