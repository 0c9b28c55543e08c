midview_library(rig midview_core midview_vision nlohmann_json::nlohmann_json PRIVATE opencv::calib3d opencv::imgproc yaml-cpp)
