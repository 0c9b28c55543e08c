midview_library(media midview_core midview_vision PRIVATE PkgConfig::ffmpeg opencv::imgcodecs opencv::imgproc)
