# Sets up the instrumented builds of scripts/sanitize and scripts/fuzz. Their presets choose Clang, which has libFuzzer.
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

# libstdc++'s assertions catch an index that is past a container's size but still inside its allocation.
add_compile_options(${sanitizers} -O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})
