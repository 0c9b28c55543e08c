cmake_minimum_required(VERSION 3.25)
project(midview VERSION 0.1.0 DESCRIPTION "In-between views from stereo photographs, film and cameras" LANGUAGES C CXX)

option(MIDVIEW_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(MIDVIEW_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MIDVIEW_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)
include(cmake/sanitizers.cmake)

# Generated headers, which the linter needs before any build.
add_custom_target(midview_generated)

add_subdirectory(third_party)
# Each folder may use only those before it.
foreach(folder core vision media rig render stereo pipeline app)
    add_subdirectory(${folder})
endforeach()

if(MIDVIEW_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
