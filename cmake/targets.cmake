# Lists the sources in a folder. A subfolder that has its own CMakeLists.txt is skipped.
# A file's name says how it is built:
#   *_cuda.cu, *_cuda.cpp   need the toolkit, and are left out without one
#   other *.cu              hold pixel stages: nvcc compiles them for both back ends, or else they are plain C++
# nvcc takes three seconds even for an empty file, so it gets a folder's pixel stages as one translation unit.
function(midview_collect_sources result folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
    file(GLOB own_builds ${folder}/*/CMakeLists.txt)
    foreach(own_build IN LISTS own_builds)
        cmake_path(GET own_build PARENT_PATH subfolder)
        file(GLOB_RECURSE its_files ${subfolder}/*)
        list(REMOVE_ITEM sources ${its_files})
    endforeach()

    set(stages ${sources})
    list(FILTER stages INCLUDE REGEX "\\.cu$")
    list(FILTER stages EXCLUDE REGEX "_cuda\\.cu$")
    if(NOT MIDVIEW_WITH_CUDA)
        list(FILTER sources EXCLUDE REGEX "_cuda\\.(cu|cpp)$")
        set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
    elseif(stages)
        list(REMOVE_ITEM sources ${stages})
        set(includes "")
        foreach(stage IN LISTS stages)
            cmake_path(RELATIVE_PATH stage BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
            string(APPEND includes "#include \"${stage}\"\n")
        endforeach()
        cmake_path(GET folder FILENAME name)
        file(CONFIGURE OUTPUT ${name}_stages.cu CONTENT "${includes}")
        list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name}_stages.cu)
    endif()
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Prepares a target for linking into the shared library, which exports only its API. Calls to hidden symbols also
# avoid the PLT.
function(midview_hide_symbols target)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
        CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# The standard headers that most files include, precompiled once for all of the product's C++.
set(common_headers algorithm array atomic chrono cmath deque filesystem functional map memory mutex optional set span
    string thread vector fmt/format.h)
list(TRANSFORM common_headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(midview_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
midview_hide_symbols(midview_precompiled)
target_link_libraries(midview_precompiled PRIVATE midview_options fmt::fmt)
target_precompile_headers(midview_precompiled PRIVATE ${common_headers})

# Makes a target use that precompiled header. The header is valid only with the flags that it was built with, so the
# target gets the same visibility.
function(midview_precompile_headers target)
    midview_hide_symbols(${target})
    target_precompile_headers(${target} REUSE_FROM midview_precompiled)
endfunction()

# Makes the current folder into the static library midview_NAME. Further arguments go to target_link_libraries.
# If the folder sets `midview_only_cpp`, its other C++ files are left out.
function(midview_library name)
    midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
    if(midview_only_cpp)
        list(JOIN midview_only_cpp | names)
        list(FILTER sources INCLUDE REGEX "\\.cu$|/(${names})\\.cpp$")
    endif()
    add_library(midview_${name} STATIC ${sources})
    midview_precompile_headers(midview_${name})
    target_link_libraries(midview_${name} PUBLIC midview_options ${ARGN})
endfunction()
