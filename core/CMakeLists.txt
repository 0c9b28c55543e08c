midview_library(core fmt::fmt glm::glm Threads::Threads midview_glad
    PRIVATE spdlog::spdlog TBB::tbb hwy::hwy nlohmann_json::nlohmann_json OpenGL::EGL ${CMAKE_DL_LIBS})
if(MIDVIEW_WITH_CUDA)
    target_link_libraries(midview_core PUBLIC CUDA::cudart_static)
    # The convolutions use wgmma on Hopper, which only the target sm_90a has.
    list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90$" "90-real;90-virtual" OUTPUT_VARIABLE architectures)
    list(TRANSFORM architectures REPLACE "^90-real$" "90a-real")
    set_target_properties(midview_core PROPERTIES CUDA_ARCHITECTURES "${architectures}")
endif()

set(weights ${PROJECT_SOURCE_DIR}/assets/weights.safetensors)
set_source_files_properties(nn/weights.cpp PROPERTIES
    COMPILE_DEFINITIONS MIDVIEW_WEIGHTS_FILE="${weights}" OBJECT_DEPENDS ${weights})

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
add_dependencies(midview_core embedded_shaders)
target_include_directories(midview_core PRIVATE ${expanded_dir})

add_custom_target(lint_shaders COMMAND glslangValidator --quiet ${shaders} WORKING_DIRECTORY ${expanded_dir} VERBATIM)
add_dependencies(lint_shaders embedded_shaders)
