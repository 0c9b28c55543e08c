#include "core/printable.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace midview {

std::string printable(std::string_view bytes) {
    using Json = nlohmann::json;
    std::string text = Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
    std::ranges::replace_if(text, is_control, ' ');
    return text;
}

}  // namespace midview
