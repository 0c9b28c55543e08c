# A program of its own, which reaches the library as any host does: through the shared object.
midview_collect_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(library_tests ${sources})
target_link_libraries(library_tests PRIVATE midview::midview midview_render midview_media test_support ${CMAKE_DL_LIBS})
target_precompile_headers(library_tests REUSE_FROM test_support)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES TIMEOUT 600)
