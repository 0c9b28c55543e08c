cam0:
  camera_model: pinhole
  distortion_coeffs: [-0.3, 0.1, 0.002, -0.003]
  distortion_model: equidistant
  intrinsics: [300, 301, 162, 118]
  resolution: [1280, 720]
  T_cam_imu: [[1, 0, 0, 0.05], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
cam1:
  unused:
  - [1.0, 0.0, 0.0, -0.12]
  - [0.0, 1.0, 0.0, 0.0]
  - [0.0, 0.0, 1.0, 0.0]
  - [0.0, 0.0, 0.0, 1.0]
  T_cam_imu: [[1, 0, 0, -0.06], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
  camera_model: pinhole
  distortion_coeffs: [-0.2, 0.1, 0.0,
    0.0]
  distortion_model: equidistant
  intrinsics: [310, 311, 160, 120]
  resolution: [1280, 720]
