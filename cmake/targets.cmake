# A file's name says how it is built:
#   *_cuda.cu, *_cuda.cpp   need the toolkit, and are left out without one
#   other *.cu              hold pixel stages: nvcc compiles them for both back ends, or else they are plain C++
function(midview_collect_sources result folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
    if(NOT MIDVIEW_WITH_CUDA)
        list(FILTER sources EXCLUDE REGEX "_cuda\\.(cu|cpp)$")
        set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
    endif()
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Makes the current folder into the static library midview_NAME. The arguments are target_link_libraries' own.
function(midview_library name)
    midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
    add_library(midview_${name} STATIC ${sources})
    # Fit for the shared library, which exports nothing of them; hidden names also keep calls direct.
    set_target_properties(midview_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_link_libraries(midview_${name} PUBLIC midview_options ${ARGN})
endfunction()
