# Instrumented builds, for scripts/sanitize and scripts/fuzz. Their presets choose Clang, which has libFuzzer.
set(MIDVIEW_SANITIZE "" CACHE STRING "Instrument the code: address (with undefined behaviour) or thread")
if(NOT MIDVIEW_SANITIZE)
    return()
elseif(MIDVIEW_SANITIZE STREQUAL address)
    set(sanitizers -fsanitize=address,undefined)
elseif(MIDVIEW_SANITIZE STREQUAL thread)
    set(sanitizers -fsanitize=thread)
else()
    message(FATAL_ERROR "MIDVIEW_SANITIZE is ${MIDVIEW_SANITIZE}; it must be address, thread or empty")
endif()

# The library's assertions catch an index that is past a container's size but still inside its allocation.
add_compile_options(${sanitizers} -O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

# The commands and the tests are glue, whose build is mostly spent on the optimiser and on the same few headers.
function(midview_hasten_glue)
    if(MIDVIEW_TESTS)
        get_property(tests DIRECTORY tests PROPERTY BUILDSYSTEM_TARGETS)
        list(FILTER tests INCLUDE REGEX "_tests$")
    endif()
    foreach(target midview_app ${tests})
        target_compile_options(${target} PRIVATE -O0)
        target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional> <future>
            <map> <optional> <set> <span> <thread> <fmt/format.h>)
    endforeach()
    foreach(target ${tests})
        target_precompile_headers(${target} PRIVATE <gmock/gmock.h>)
    endforeach()
endfunction()
if(MIDVIEW_PROGRAM)
    cmake_language(DEFER CALL midview_hasten_glue)
endif()
