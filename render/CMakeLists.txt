midview_library(render midview_core glad PRIVATE OpenGL::EGL nlohmann_json::nlohmann_json)
