midview_library(vision midview_core PRIVATE opencv::core ${CMAKE_DL_LIBS})
