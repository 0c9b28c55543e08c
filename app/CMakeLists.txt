# An object library, because commands and benchmarks register themselves and an archive would drop them.
midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(midview_app OBJECT ${sources})
midview_precompile_headers(midview_app)
target_link_libraries(midview_app PUBLIC
    midview_pipeline midview_tools midview_imgui CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::portaudio
    opencv::calib3d opencv::imgproc)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS MIDVIEW_VERSION="${PROJECT_VERSION}")

add_executable(midview main.cpp)
target_link_libraries(midview PRIVATE midview_app)
