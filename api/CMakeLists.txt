# libmidview.so: the API of api/include/, with the static libraries and the CUDA runtime hidden inside it.
midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(midview_shared SHARED ${sources})
add_library(midview::midview ALIAS midview_shared)
midview_precompile_headers(midview_shared)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(midview_shared PROPERTIES
    OUTPUT_NAME midview EXPORT_NAME midview VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${exports})
target_include_directories(midview_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api/include>)
target_compile_features(midview_shared INTERFACE cxx_std_17)
target_link_libraries(midview_shared PRIVATE midview_pipeline)
# --as-needed drops FFmpeg and the other readers of files, which the library never calls. It cannot be unloaded,
# because the thread pool and the CUDA runtime keep pointers into it.
target_link_options(midview_shared PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed LINKER:-z,nodelete)
set_source_files_properties(engine.cpp PROPERTIES COMPILE_DEFINITIONS MIDVIEW_VERSION="${PROJECT_VERSION}")
