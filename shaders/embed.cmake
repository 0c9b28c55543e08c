# Run as a script. Puts each shader's includes in place, and writes the result to OUTPUT_DIR both as a file of the same
# name, for the validator, and as an entry of embedded_shaders.inc, for the program.

function(expand file result)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/../${file} text)
    while(text MATCHES "#include \"([^\"]+)\"")
        set(directive ${CMAKE_MATCH_0})
        expand(${CMAKE_MATCH_1} included)
        string(REPLACE "${directive}" "${included}" text "${text}")
    endwhile()
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

set(entries "")
foreach(shader IN LISTS SHADERS)
    expand(shaders/${shader} text)
    file(WRITE ${OUTPUT_DIR}/${shader} "${text}")
    string(APPEND entries "{\"${shader}\", R\"glsl(${text})glsl\"},\n")
endforeach()
file(WRITE ${OUTPUT_DIR}/embedded_shaders.inc "${entries}")
