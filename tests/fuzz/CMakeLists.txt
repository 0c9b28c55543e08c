# Every test build compiles the targets and replays their corpus. Only the address build links the fuzzer itself.
add_library(fuzz_targets OBJECT targets.cpp)
target_link_libraries(fuzz_targets PUBLIC midview_app test_support PRIVATE PkgConfig::ffmpeg)

add_executable(fuzz_tests corpus_test.cpp)
target_link_libraries(fuzz_tests PRIVATE fuzz_targets midview_app)
gtest_discover_tests(fuzz_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(NOT MIDVIEW_SANITIZE STREQUAL address)
    return()
endif()
add_executable(fuzzer)
target_link_libraries(fuzzer PRIVATE -fsanitize=fuzzer fuzz_targets midview_app)

# Only the parsers report their coverage, so the tests that share this build keep their speed.
set(core_parsers nn/weights.cpp parameters.cpp text.cpp trace/*.cpp)
set(media_parsers file_names.cpp read/source_settings.cpp read/tracks.cpp
    formats/map_files.cpp formats/packing_names.cpp formats/still/*.cpp formats/video_tags.cpp)
set(rig_parsers settings.cpp calibration/*.cpp)
set(render_parsers display/panel.cpp display/visual_json.cpp)
set(tools_parsers deblur/point_spread.cpp)
set(pipeline_parsers settings_file.cpp)
set(app_parsers commands/calibrate.cpp commands/cut.cpp commands/deblur.cpp)
foreach(folder core media rig render tools pipeline app)
    list(TRANSFORM ${folder}_parsers PREPEND ${PROJECT_SOURCE_DIR}/${folder}/)
    file(GLOB parsers ${${folder}_parsers})
    set_source_files_properties(${parsers} TARGET_DIRECTORY midview_${folder}
        PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)
endforeach()
set_property(SOURCE targets.cpp PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
