midview_library(stereo midview_core midview_vision PRIVATE midview_render hwy::hwy)
