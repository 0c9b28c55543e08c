# Sets the languages, the CUDA architectures and the flags that every Midview target is compiled with.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

# Chooses the architecture of this machine's card, or sm_90 without a card. A release gets every supported architecture
# that the toolkit knows.
function(midview_choose_architectures)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE listed)
    string(REGEX MATCHALL "[0-9]+" known "${listed}")
    list(SORT known COMPARE NATURAL)
    if(MIDVIEW_ALL_ARCHITECTURES)
        list(FILTER known INCLUDE REGEX "^(75|80|86|89|90|100|120)$")
        list(TRANSFORM known APPEND -real OUTPUT_VARIABLE chosen)
        list(GET known -1 newest)
        list(APPEND chosen ${newest}-virtual)
    else()
        execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE cards ERROR_QUIET)
        list(GET known -1 newest)
        set(card 90)
        if(cards MATCHES "^([0-9]+)\\.([0-9])")
            set(card ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
        endif()
        if(card IN_LIST known AND card GREATER_EQUAL 75)
            set(chosen ${card}-real)
        elseif(card GREATER newest)
            set(chosen ${newest}-virtual)  # The driver compiles this for a card newer than the toolkit.
        else()
            set(chosen 75)  # The kernels need at least sm_75.
        endif()
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${chosen} PARENT_SCOPE)
endfunction()

set(MIDVIEW_WITH_CUDA 0)
if(MIDVIEW_CUDA)
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
    if(CMAKE_CUDA_COMPILER)
        execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
    endif()
    if(nvcc_banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
        if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
            midview_choose_architectures()
        endif()
        set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
        enable_language(CUDA)
        # CMake before 3.25.2, as in Debian 12, does not know nvcc's flag for C++20.
        set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
        set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
        set(CMAKE_CUDA_STANDARD 20)
        find_package(CUDAToolkit REQUIRED)
        set(MIDVIEW_WITH_CUDA 1)
    else()
        message(STATUS "No CUDA toolkit of version 12 or later: building the CPU back end alone")
    endif()
endif()

# Fused multiply-add is off in both compilers, so that a pixel stage gives the same bits on the CPU and the GPU.
set(host_flags -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno)
set(cuda_flags --fmad=false --expt-relaxed-constexpr --diag-suppress=20012)  # 20012: GLM's defaulted constructors
list(APPEND cuda_flags -DFMT_USE_CONSTEXPR=1)  # fmt 9 turns it off for nvcc, and then does not compile as C++20.
if(MIDVIEW_WARNINGS_AS_ERRORS)
    list(APPEND host_flags -Werror)
    list(APPEND cuda_flags --Werror=all-warnings)
endif()
list(JOIN host_flags , host_flags_for_nvcc)

# Some packages add -pthread. Every target gets it, so that one precompiled header fits them all.
add_library(midview_options INTERFACE)
target_include_directories(midview_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(midview_options INTERFACE MIDVIEW_WITH_CUDA=${MIDVIEW_WITH_CUDA})
target_compile_options(midview_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:${host_flags};-pthread>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags};-Xcompiler=${host_flags_for_nvcc}>")
