# A project that builds Midview's library as a part of itself.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES CXX)

# Names and packages that a graphics program is likely to have already.
add_library(glad INTERFACE)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

include(FetchContent)
FetchContent_Declare(midview GIT_REPOSITORY "${MIDVIEW_URL}" GIT_TAG main)
FetchContent_MakeAvailable(midview)
if(TARGET midview OR TARGET core_tests)
    message(FATAL_ERROR "A subproject should bring neither the program nor the tests")
endif()

add_executable(host ${midview_SOURCE_DIR}/api/examples/in_between.cpp)
target_link_libraries(host PRIVATE midview::midview)
