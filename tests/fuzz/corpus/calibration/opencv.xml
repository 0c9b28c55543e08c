<?xml version="1.0"?>
<opencv_storage>
<image_width>1280</image_width><image_height>720</image_height>
<K1 type_id="opencv-matrix"><dt>d</dt><data>900 0 640 0 900 360 0 0 1</data></K1>
<D1 type_id="opencv-matrix"><dt>d</dt><data>-0.1 0.02 0 0 0</data></D1>
<K2 type_id="opencv-matrix"><dt>d</dt><data>900 0 640 0 900 360 0 0 1</data></K2>
<D2 type_id="opencv-matrix"><dt>d</dt><data>-0.1 0.02 0 0 0</data></D2>
<R1 type_id="opencv-matrix"><dt>d</dt><data>1 0 0 0 1 0 0 0 1</data></R1>
<R2 type_id="opencv-matrix"><dt>d</dt><data>1 0 0 0 1 0 0 0 1</data></R2>
<P1 type_id="opencv-matrix"><dt>d</dt><data>900 0 640 0 0 900 360 0 0 0 1 0</data></P1>
<P2 type_id="opencv-matrix"><dt>d</dt><data>900 0 640 -90 0 900 360 0 0 0 1 0</data></P2>
</opencv_storage>
