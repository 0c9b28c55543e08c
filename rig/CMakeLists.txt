midview_library(rig midview_core midview_vision PRIVATE opencv::calib3d opencv::imgproc yaml-cpp)
