# A file's name says how it is built:
#   *_cuda.cu, *_cuda.cpp   need the toolkit, and are left out without one
#   other *.cu              hold pixel stages: nvcc compiles them for both back ends, or else they are plain C++
# A subfolder with a CMakeLists.txt of its own is left to that.
function(midview_collect_sources result folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
    file(GLOB own_builds ${folder}/*/CMakeLists.txt)
    foreach(own_build IN LISTS own_builds)
        cmake_path(GET own_build PARENT_PATH subfolder)
        file(GLOB_RECURSE its_files ${subfolder}/*)
        list(REMOVE_ITEM sources ${its_files})
    endforeach()
    if(NOT MIDVIEW_WITH_CUDA)
        list(FILTER sources EXCLUDE REGEX "_cuda\\.(cu|cpp)$")
        set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
    endif()
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Fits a target for the shared library, which exports only its API. Hidden names also keep calls direct.
function(midview_hide_symbols target)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
        CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Makes the current folder into the static library midview_NAME. The arguments are target_link_libraries' own.
function(midview_library name)
    midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
    add_library(midview_${name} STATIC ${sources})
    midview_hide_symbols(midview_${name})
    target_link_libraries(midview_${name} PUBLIC midview_options ${ARGN})
endfunction()
