# The extension module of the Python package. pip builds it, and the wheel holds it beside a copy of the library.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS native.cpp)
target_link_libraries(_native PRIVATE midview::midview)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN)

install(TARGETS _native DESTINATION midview)
# A wheel cannot hold the library's symbolic links.
install(PROGRAMS $<TARGET_FILE:midview_shared> DESTINATION midview RENAME $<TARGET_SONAME_FILE_NAME:midview_shared>)
