midview_library(media midview_core midview_vision
    PRIVATE PkgConfig::ffmpeg PkgConfig::stills midview_heif nlohmann_json::nlohmann_json opencv::imgproc)
