midview_library(stereo midview_core midview_vision PRIVATE hwy::hwy)
