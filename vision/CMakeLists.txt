midview_library(vision midview_core)
