find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests are mostly glue, and compile in half the time with little optimisation.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O1>)

midview_collect_sources(support_sources ${CMAKE_CURRENT_SOURCE_DIR}/support)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC midview_core GTest::gmock GTest::gtest_main PRIVATE midview_media)
target_precompile_headers(test_support PRIVATE ${common_headers} <gmock/gmock.h>)

# One program a folder. Every one may use the demo scene and the image files of media/.
foreach(folder core vision media rig render stereo pipeline tools app)
    midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE
        midview_${folder} midview_media test_support opencv::imgproc opencv::imgcodecs opencv::calib3d)
    target_precompile_headers(${folder}_tests REUSE_FROM test_support)
    gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()
target_link_libraries(core_tests PRIVATE hwy::hwy)
target_link_libraries(media_tests PRIVATE PkgConfig::stills midview_heif)
target_link_libraries(stereo_tests PRIVATE TBB::tbb)
target_link_libraries(pipeline_tests PRIVATE rapidcheck)
add_dependencies(app_tests midview)

add_subdirectory(api)
add_subdirectory(packaging)
add_subdirectory(fuzz)

# What scripts/sanitize runs under ThreadSanitizer: the queues between threads, without the pipeline or the window.
if(MIDVIEW_SANITIZE STREQUAL thread)
    file(GLOB sources CONFIGURE_DEPENDS core/trace/*.cpp media/read/*source_test.cpp media/write/*.cpp
        media/write/live/live*.cpp        app/sound/*.cpp ${PROJECT_SOURCE_DIR}/app/sound/*.cpp)
    add_executable(queue_tests ${sources})
    target_link_libraries(queue_tests PRIVATE midview_media test_support PkgConfig::stills opencv::imgproc PkgConfig::portaudio ${CMAKE_DL_LIBS})
    gtest_discover_tests(queue_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} TEST_FILTER -Camera.* PROPERTIES TIMEOUT 600 LABELS queues)
endif()
