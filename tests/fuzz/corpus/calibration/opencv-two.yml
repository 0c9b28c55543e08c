%YAML:1.0
---
M1: !!opencv-matrix
  rows: 3
  cols: 3
  dt: d
  data: [900, 0, 640, 0, 900, 360, 0, 0, 1]
D1: !!opencv-matrix
  rows: 1
  cols: 5
  dt: d
  data: [-0.1, 0.02, 0, 0, 0]
M2: !!opencv-matrix
  rows: 3
  cols: 3
  dt: d
  data: [900, 0, 640, 0, 900, 360, 0, 0, 1]
D2: !!opencv-matrix
  rows: 1
  cols: 5
  dt: d
  data: [-0.1, 0.02, 0, 0, 0]
%YAML:1.0
---
unit: mm
R: !!opencv-matrix
  rows: 3
  cols: 3
  dt: d
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
T: !!opencv-matrix
  rows: 3
  cols: 1
  dt: d
  data: [-120, 0.5, 1]
