"""A few of OpenCV's filters, on its OpenCL path. An argument gives the number of pictures."""

import hashlib
import sys

import cv2
import numpy as np

assert cv2.ocl.useOpenCL()
noise = np.random.default_rng(1)
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 1):
    picture = cv2.UMat(noise.integers(0, 256, (96, 128, 3), dtype=np.uint8))
    blurred = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), (5, 5), 0)
    for result in (
        blurred,
        cv2.threshold(blurred, 128, 255, cv2.THRESH_BINARY)[1],
        cv2.resize(blurred, (50, 40)),
    ):
        print(hashlib.sha256(result.get().tobytes()).hexdigest())
