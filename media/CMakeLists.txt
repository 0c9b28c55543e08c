if(MIDVIEW_PROGRAM)
    midview_library(media midview_core midview_vision
        PRIVATE PkgConfig::ffmpeg PkgConfig::stills midview_heif nlohmann_json::nlohmann_json opencv::imgproc)
else()
    # The library reads and writes no pictures' files, so it builds without FFmpeg and the libraries of stills.
    set(midview_only_cpp file_names raster colour_conversion packing cut_detector source_settings)
    midview_library(media midview_core midview_vision)
endif()
