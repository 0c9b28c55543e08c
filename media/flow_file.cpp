#include "media/flow_file.hpp"

#include <bit>

#include "media/file_names.hpp"
#include "media/output_file.hpp"

namespace midview {

bool names_flow(const std::string& path) {
    return extension_of(path) == ".flo";
}

void write_flow(const std::string& path, ImageView<const FlowVector> flow) {
    static_assert(std::endian::native == std::endian::little);
    const std::int32_t size[] = {flow.width, flow.height};
    OutputFile file(path);
    file.write("PIEH");
    file.write({reinterpret_cast<const char*>(size), sizeof size});
    for (int y = 0; y < flow.height; ++y) {
        file.write({reinterpret_cast<const char*>(flow.row(y)), flow.width * sizeof(FlowVector)});
    }
    file.commit();
}

}  // namespace midview
