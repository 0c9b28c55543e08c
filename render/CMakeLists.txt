midview_library(render midview_core midview_glad PRIVATE OpenGL::EGL nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# Every .vert and .frag file in shaders/ is embedded under its own name; .glsl files are what they include.
set(shader_dir ${PROJECT_SOURCE_DIR}/shaders)
set(expanded_dir ${CMAKE_CURRENT_BINARY_DIR}/shaders)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS RELATIVE ${shader_dir} ${shader_dir}/*.vert ${shader_dir}/*.frag)
file(GLOB_RECURSE shader_inputs CONFIGURE_DEPENDS ${shader_dir}/*)
add_custom_command(OUTPUT ${expanded_dir}/embedded_shaders.inc DEPENDS ${shader_inputs} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DSHADERS=${shaders}" -DOUTPUT_DIR=${expanded_dir} -P ${shader_dir}/embed.cmake
    COMMENT "Embedding the shaders")
add_custom_target(embedded_shaders DEPENDS ${expanded_dir}/embedded_shaders.inc)
add_dependencies(midview_generated embedded_shaders)
add_dependencies(midview_render embedded_shaders)
target_include_directories(midview_render PRIVATE ${expanded_dir})

add_custom_target(lint_shaders COMMAND glslangValidator --quiet ${shaders} WORKING_DIRECTORY ${expanded_dir} VERBATIM)
add_dependencies(lint_shaders embedded_shaders)
