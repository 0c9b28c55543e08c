#include "media/formats/still/xmp.hpp"

#include <expat.h>

#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "media/formats/still/codecs.hpp"

namespace midview {
namespace {

const std::string kNoteNamespace = "urn:midview:stereo:1/";

struct XmpReader {
    XmpProperties& properties;
    std::string text = {};  ///< The characters since the last tag.
    bool in_leaf = false;
};

void start_element(void* user, const char* /*name*/, const char** attributes) {
    XmpReader& reader = *static_cast<XmpReader*>(user);
    for (; *attributes; attributes += 2) reader.properties[attributes[0]] = attributes[1];
    reader.text.clear();
    reader.in_leaf = true;
}

void end_element(void* user, const char* name) {
    XmpReader& reader = *static_cast<XmpReader*>(user);
    if (std::exchange(reader.in_leaf, false)) reader.properties[name] = trim(reader.text, " \t\r\n");
}

std::string layout_text(const Packing& packing) {
    return packing.unusable ? packing.unusable : layout_name(packing.layout);
}

}  // namespace

void parse_xmp(std::string_view packet, XmpProperties& properties) {
    XmpReader reader{properties};
    const auto parser = own<XML_ParserFree>(XML_ParserCreateNS(nullptr, '\0'));
    XML_SetUserData(parser.get(), &reader);
    XML_SetElementHandler(parser.get(), start_element, end_element);
    XML_SetCharacterDataHandler(parser.get(), [](void* user, const char* letters, int length) {
        static_cast<XmpReader*>(user)->text.append(letters, length);
    });
    // Writers pad packets with all kinds of bytes, so an error does not void the properties before it.
    XML_Parse(parser.get(), packet.data(), int(packet.size()), true);
}

std::optional<double> xmp_number(const XmpProperties& properties, std::string_view key) {
    const auto found = properties.find(key);
    if (found == properties.end()) return std::nullopt;
    const std::string_view text = trim(found->second);
    double number = NAN;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::string packing_note(const Packing& packing, Size size) {
    return fmt::format(
        "<?xpacket begin='\xef\xbb\xbf' id='W5M0MpCehiHzreSzNTczkc9d'?>"
        "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
        "<rdf:Description rdf:about='' xmlns:midview='{}' midview:Layout='{}' midview:RightEyeFirst='{:d}' "
        "midview:AspectRatio='{:g}'/></rdf:RDF></x:xmpmeta><?xpacket end='w'?>",
        kNoteNamespace, layout_text(packing), packing.right_first, double(size.width) / size.height);
}

std::optional<Packing> noted_packing(const XmpProperties& properties, Size size) {
    constexpr double kRoundingOfResizes = 0.01;
    const auto layout = properties.find(kNoteNamespace + "Layout");
    const double aspect = xmp_number(properties, kNoteNamespace + "AspectRatio").value_or(0);
    if (layout == properties.end() || std::abs(aspect * size.height / size.width - 1) > kRoundingOfResizes) {
        return std::nullopt;
    }
    const bool right_first = xmp_number(properties, kNoteNamespace + "RightEyeFirst") == 1;
    for (const Layout known :
         {Layout::sbs, Layout::half_sbs, Layout::tb, Layout::half_tb, Layout::rows, Layout::columns, Layout::checker}) {
        if (layout->second == layout_name(known)) return Packing{known, true, right_first};
    }
    for (const char* known : {"an anaglyph", "a quilt"}) {
        if (layout->second == known) return Packing{.unusable = known};
    }
    return std::nullopt;
}

}  // namespace midview
