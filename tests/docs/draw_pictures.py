"""Draws the pictures of docs/recipes.md anew, with the plugin that GStreamer finds.

PYTHONPATH=tests /usr/bin/python3 tests/docs/draw_pictures.py
"""

import re

import cv2
import numpy as np

import pipelines
import yard
from paths import ROOT

FRAMES = list(yard.frames(("empty", 4), ("walk", 2)))


def paint(description, index):
    *_, last = pipelines.run(description, FRAMES[: index + 1], fps=yard.FPS)
    return last.picture


def save(name, picture):
    cv2.imwrite(str(ROOT / f"docs/images/{name}.png"), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])


zones = " ".join(re.findall(r'\S*zones="[^"]+"', (ROOT / "docs/recipes.md").read_text()))
save("zones", paint(f"cudabgfg {zones} ! cudavisionoverlay show-boxes=false", 55))
save("overlay", paint("cudabgfg ! cudahaardetect ! cudavisionoverlay", 46))
ways = ("blur", "mosaic", "fill")
faces = (paint(f"cudahaardetect ! cudavisionoverlay redact={way}", 46) for way in ways)
save("redaction", np.hstack([face[30:190, 128:288] for face in faces]))
