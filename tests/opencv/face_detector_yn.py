"""Prints cv::FaceDetectorYN's faces as JSON. A program, as it needs a newer cv2 than Debian's.

usage: face_detector_yn.py MODEL PICTURES.npz MIN_CONFIDENCE OVERLAP_THRESHOLD
"""

import json
import sys

import cv2
import numpy as np

model, archive, *thresholds = sys.argv[1:]
cv2.setNumThreads(1)
found = []
for picture in np.load(archive).values():
    size = picture.shape[1::-1]
    _, faces = cv2.FaceDetectorYN.create(model, "", size, *map(float, thresholds)).detect(picture)
    found.append([] if faces is None else faces.tolist())
json.dump(found, sys.stdout)
