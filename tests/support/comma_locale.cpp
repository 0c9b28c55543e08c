#include "tests/support/comma_locale.hpp"

#include <clocale>
#include <cstdlib>

namespace midview {

CommaLocale::CommaLocale() {
    write_file(folder_ / "definition",
               "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    // localedef warns about the undefined categories, but --force makes it write them anyway.
    run_program({"sh", "-c", R"(localedef --force --inputfile "$0" "$1")", folder_ / "definition", folder_ / "comma"});
    setenv("LOCPATH", (folder_ / "").c_str(), 1);
    if (std::setlocale(LC_NUMERIC, "comma"))
        std::locale::global({std::locale::classic(), "comma", std::locale::numeric});
    unsetenv("LOCPATH");
}

CommaLocale::~CommaLocale() {
    std::locale::global(before_);
}

bool CommaLocale::active() const {
    return *std::localeconv()->decimal_point == ',' &&
           std::use_facet<std::numpunct<char>>(std::locale()).decimal_point() == ',';
}

}  // namespace midview
