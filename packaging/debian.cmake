# `cpack` in the build folder makes the .deb.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Midview authors")
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_PACKAGE_DESCRIPTION [[
Midview shows, live, what a camera between the two eyes of a stereo picture
would have seen, and drives anaglyph, interleaved and lenticular displays.
It uses an NVIDIA card where there is one, and the CPU otherwise.

This package holds the program, the library and its header.]])

# dpkg-shlibdeps finds the linked libraries. The packages below are loaded at run time: GLX by the window, a
# vendor's EGL and GL, the window's font, and the X extensions that GLFW uses where it finds them.
# Head tracking loads a detector from opencv-data. NVIDIA's driver and cuFFT stay optional.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgl1, libegl-mesa0 | libegl-vendor, libgl1-mesa-dri, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "opencv-data, libxcursor1, libxinerama1, libxrandr2, hicolor-icon-theme, shared-mime-info")

set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
