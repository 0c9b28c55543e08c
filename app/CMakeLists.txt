# An object library, because commands and benchmarks register themselves and an archive would drop them.
midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(midview_app OBJECT ${sources})
midview_precompile_headers(midview_app)
target_link_libraries(midview_app PUBLIC
    midview_pipeline midview_tools midview_imgui CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::portaudio
    opencv::calib3d opencv::imgproc opencv::objdetect)
cmake_path(SET cascade NORMALIZE ${OPENCV_INCLUDE_DIR}/../../share/opencv4/haarcascades/haarcascade_frontalface_alt2.xml)
set(MIDVIEW_FACE_CASCADE ${cascade} CACHE FILEPATH "The face detector that --head loads")
set_source_files_properties(head/face_follower.cpp PROPERTIES
    COMPILE_DEFINITIONS MIDVIEW_FACE_CASCADE="${MIDVIEW_FACE_CASCADE}")
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS MIDVIEW_VERSION="${PROJECT_VERSION}")

# Puts the web page's parts into page.html, and writes the result both as a file, for the linter, and as a string.
set(page_dir ${CMAKE_CURRENT_SOURCE_DIR}/export/page)
foreach(part page.html page.css painters.js viewer.js view.vert view.frag)
    file(READ ${page_dir}/${part} ${part})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_dir}/${part})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
file(CONFIGURE OUTPUT page/page.html CONTENT "@page@" @ONLY)
file(CONFIGURE OUTPUT page/page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
set_source_files_properties(export/page/page_file.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/page)

add_executable(midview main.cpp)
target_link_libraries(midview PRIVATE midview_app)
