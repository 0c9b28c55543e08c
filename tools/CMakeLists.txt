midview_library(tools midview_core midview_vision PRIVATE opencv::core ${CMAKE_DL_LIBS})
