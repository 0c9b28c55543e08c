cmake_minimum_required(VERSION 3.25)
project(midview VERSION 1.1.0 DESCRIPTION "In-between views from stereo photographs, film and cameras" LANGUAGES C CXX)

option(MIDVIEW_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(MIDVIEW_ALL_ARCHITECTURES "Compile for every supported CUDA card, not only this machine's" OFF)
option(MIDVIEW_HEIF "Read HEIC pictures if libheif is found" ON)
option(MIDVIEW_PROGRAM "Build the program as well as the library" ${PROJECT_IS_TOP_LEVEL})
option(MIDVIEW_TESTS "Build the tests and the example, if the program is built" ${PROJECT_IS_TOP_LEVEL})
option(MIDVIEW_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(MIDVIEW_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

include(cmake/toolchain.cmake)
include(cmake/sanitizers.cmake)  # Its flags must also reach the precompiled header of the next file.
include(cmake/targets.cmake)

# Generated headers, which the linter needs before any build.
add_custom_target(midview_generated)

# pip shows this warning beside the error that a missing package then causes.
if(SKBUILD)
    execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/install-dependencies --advise OUTPUT_VARIABLE advice)
    if(advice)
        message(WARNING "${advice}")
    endif()
endif()

add_subdirectory(third_party)
# Each folder may use only those before it; scripts/check-includes has the exact rule.
foreach(folder core vision media rig render stereo pipeline api)
    add_subdirectory(${folder})
endforeach()

if(MIDVIEW_PROGRAM)
    add_subdirectory(tools)
    add_subdirectory(app)
    add_subdirectory(packaging/reference)
    if(MIDVIEW_TESTS)
        enable_testing()
        add_subdirectory(tests)
        add_subdirectory(api/examples)
    endif()
endif()

if(SKBUILD)
    add_subdirectory(python)
endif()

if(MIDVIEW_INSTALL)
    add_subdirectory(packaging)
endif()
