image_width: 1280
image_height: 720
distortion_model: plumb_bob
camera_matrix:
  data: [900, 0, 640, 0, 900, 360, 0, 0, 1]
distortion_coefficients:
  data: [-0.1, 0.02, 0, 0, 0]
rectification_matrix:
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
projection_matrix:
  data: [900, 0, 640, 0, 0, 900, 360, 0, 0, 0, 1, 0]
image_width: 1280
image_height: 720
distortion_model: plumb_bob
camera_matrix:
  data: [900, 0, 640, 0, 900, 360, 0, 0, 1]
distortion_coefficients:
  data: [-0.1, 0.02, 0, 0, 0]
rectification_matrix:
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
projection_matrix:
  data: [900, 0, 640, -90, 0, 900, 360, 0, 0, 0, 1, 0]
