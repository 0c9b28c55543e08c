// XMP, the XML metadata of stills: reading its simple properties, and Midview's note of how a picture holds two eyes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "media/formats/packing.hpp"

namespace midview {

/// The key is a property's namespace followed by its name.
using XmpProperties = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view kXmpOrientation = "http://ns.adobe.com/tiff/1.0/Orientation";

/// Adds a packet's properties, whether they are written as attributes or as elements. Malformed XML ends the packet.
void parse_xmp(std::string_view packet, XmpProperties& properties);

/// Returns a property's value, or nothing if it is missing or no finite number.
std::optional<double> xmp_number(const XmpProperties& properties, std::string_view key);

/// Returns a packet that states the packing of a picture of this size.
std::string packing_note(const Packing& packing, Size size);
/// Returns the packing in such a note, unless the picture has been cropped to another shape since.
std::optional<Packing> noted_packing(const XmpProperties& properties, Size size);

}  // namespace midview
