add_test(NAME Reference.TheSettingsPageIsCurrent COMMAND sh -c
    "diff -u \"$0\" \"$1\" || { echo 'Remake it: cmake --build build --target midview_settings_page'; exit 1; }"
    ${PROJECT_SOURCE_DIR}/docs/settings.md ${PROJECT_BINARY_DIR}/packaging/reference/settings.md)
