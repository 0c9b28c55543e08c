midview_library(media midview_core PRIVATE PkgConfig::ffmpeg opencv::imgcodecs opencv::imgproc opencv::videoio)
