"""Draws the middle view from the disparity of OpenCV's matcher: other_matcher.py LEFT RIGHT VIEW"""

import sys

import cv2
import numpy as np

import midview

left, right = (cv2.imread(path) for path in sys.argv[1:3])
if left is None or right is None:
    sys.exit("cannot read the pair")

least = -16
sixteenths = cv2.StereoSGBM.create(least, 64, 5, P1=600, P2=2400).compute(left, right)

engine = midview.Engine()
engine.submit(left, right, order="bgr")
engine.submit_disparity(np.where(sixteenths < 16 * least, np.nan, sixteenths / 16))
cv2.imwrite(sys.argv[3], engine.view(position=0.5))
