# Generates the manual page, the shell completions, docs/settings.md and the Python keywords from the commands' declarations.
midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(midview_reference ${sources})
target_link_libraries(midview_reference PRIVATE midview_app)
set_source_files_properties(pages.cpp PROPERTIES COMPILE_DEFINITIONS MIDVIEW_VERSION="${PROJECT_VERSION}")

add_custom_command(OUTPUT midview.1.gz midview.bash midview.zsh midview.fish settings.md _settings.py
    DEPENDS midview_reference VERBATIM
    COMMAND midview_reference ${CMAKE_CURRENT_BINARY_DIR}
    COMMAND gzip --best --no-name --force midview.1
    COMMENT "Writing the manual page and the shell completions")
add_custom_target(midview_documents ALL DEPENDS midview.1.gz)

add_custom_target(midview_settings_page VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy settings.md ${PROJECT_SOURCE_DIR}/docs/settings.md
    COMMAND ${CMAKE_COMMAND} -E copy _settings.py ${PROJECT_SOURCE_DIR}/python/midview/_settings.py)
add_dependencies(midview_settings_page midview_documents)
