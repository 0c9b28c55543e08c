function(add_generated_file_test name path)
    cmake_path(GET path FILENAME file)
    add_test(NAME Reference.${name} COMMAND sh -c
        "diff -u \"$0\" \"$1\" || { echo 'Remake it: cmake --build build --target midview_settings_page'; exit 1; }"
        ${PROJECT_SOURCE_DIR}/${path} ${PROJECT_BINARY_DIR}/packaging/reference/${file})
endfunction()

add_generated_file_test(TheSettingsPageIsCurrent docs/settings.md)
add_generated_file_test(ThePythonKeywordsAreCurrent python/midview/_settings.py)
