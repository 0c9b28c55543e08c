# Defines the rules for `cmake --install`, and the Debian package of the same files.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The library needs no other package, so its exported target is the whole of its CMake package.
set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/midview)
install(TARGETS midview_shared EXPORT midview INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/api/include/ TYPE INCLUDE)
install(EXPORT midview NAMESPACE midview:: FILE midview-config.cmake DESTINATION ${cmake_package})
write_basic_package_version_file(midview-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/midview-config-version.cmake DESTINATION ${cmake_package})

file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(midview.pc.in midview.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/midview.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(data ${CMAKE_INSTALL_DATADIR})
set(doc ${data}/doc/midview)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc} RENAME copyright)
# Code from these packages is compiled into Midview, so their licence notices are installed with it.
foreach(package libcli11-dev libfmt-dev libglm-dev libhwy-dev libimgui-dev libtomlplusplus-dev nlohmann-json3-dev
        python3-glad)
    if(EXISTS /usr/share/doc/${package}/copyright)
        file(REAL_PATH /usr/share/doc/${package}/copyright notice)
        install(FILES ${notice} DESTINATION ${doc}/notices RENAME ${package})
    endif()
endforeach()
if(MIDVIEW_WITH_CUDA)
    install(FILES ${CUDAToolkit_LIBRARY_ROOT}/EULA.txt DESTINATION ${doc}/notices RENAME cuda OPTIONAL)
endif()

if(MIDVIEW_PROGRAM)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/reference)
    install(TARGETS midview)
    install(FILES ${generated}/midview.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${generated}/midview.bash DESTINATION ${data}/bash-completion/completions RENAME midview)
    install(FILES ${generated}/midview.zsh DESTINATION ${data}/zsh/vendor-completions RENAME _midview)
    install(FILES ${generated}/midview.fish DESTINATION ${data}/fish/vendor_completions.d)
    install(FILES midview.desktop DESTINATION ${data}/applications)
    install(FILES midview.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
    install(FILES midview.xml DESTINATION ${data}/mime/packages)
    install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${doc})
    foreach(folder docs assets api/examples)
        install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} DESTINATION ${doc})
    endforeach()

    # A project that includes Midview makes its own package.
    if(PROJECT_IS_TOP_LEVEL)
        include(debian.cmake)
    endif()
endif()
