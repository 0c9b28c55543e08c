"""Writes the middle view of a side-by-side video: video_loop.py INPUT.mp4 OUTPUT.avi"""

import sys

import cv2

import midview

source = cv2.VideoCapture(sys.argv[1])
rate = source.get(cv2.CAP_PROP_FPS)
size = int(source.get(cv2.CAP_PROP_FRAME_WIDTH)) // 2, int(source.get(cv2.CAP_PROP_FRAME_HEIGHT))
output = cv2.VideoWriter(sys.argv[2], cv2.VideoWriter.fourcc(*"MJPG"), rate, size)

engine = midview.Engine(layout="sbs", position=0.5)
while (frame := source.read()[1]) is not None:
    engine.submit(frame, order="bgr", shot="detect", seconds=source.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    output.write(engine.view())
output.release()
