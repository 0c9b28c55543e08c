// The parts that the charts share.
#pragma once

#include "app/report.hpp"
#include "core/geometry.hpp"

namespace midview {

/// `attributes` starts with a space.
inline std::string svg_text(double x, double y, const std::string& text, const char* attributes = "") {
    std::string markup = as_markup_text(text);
    // XML also forbids these two code points, and a viewer would refuse the whole document.
    for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"}) {
        for (std::size_t at = 0; (at = markup.find(forbidden, at)) != markup.npos;)
            markup.replace(at, forbidden.size(), "\uFFFD");
    }
    return fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\"{}>{}</text>\n", x, y, attributes, markup);
}

inline std::string svg_document(Size size, const std::string& body) {
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" font-family=\"sans-serif\" "
        "font-size=\"12\" fill=\"#222\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
        size.width, size.height, body);
}

}  // namespace midview
