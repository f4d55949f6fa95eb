"""Draws the pictures of the README and the manual anew, with the plugin that GStreamer finds.

PYTHONPATH=tests /usr/bin/python3 tests/docs/draw_pictures.py
"""

import itertools
import re

import cv2
import numpy as np

import doorway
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


def panel(title, description, index):
    picture = paint(description, index)[:, 60:420].copy()
    picture = cv2.copyMakeBorder(picture, 36, 0, 4, 4, cv2.BORDER_CONSTANT, value=(255, 255, 255))
    cv2.putText(picture, title, (4, 25), cv2.FONT_HERSHEY_DUPLEX, 0.7, (60, 60, 60), 1, cv2.LINE_AA)
    return picture


motion = "cudabgfg method=adaptive trigger=objects"
counting = 'cudavisiontrack lines="door=0.55,0.1 0.55,0.98" ! cudavisionoverlay show-trails=true'
jobs = (
    panel("scan: when did it move?", f"{motion} ! cudavisionoverlay", 47),
    panel("redact: hide the faces", "cudahaardetect ! cudavisionoverlay redact=blur", 46),
    panel("watch: events and counts", f"{motion} ! {counting} show-mask=false", 57),
)
save("jobs", np.hstack(jobs))

manual = (ROOT / "docs/recipes.md").read_text().replace("\\\n", "")
counter = re.search(r"cudabgfg .* show-trails=true", manual)[0]
*_, door = pipelines.run(counter, itertools.islice(doorway.frames(), 202), fps=yard.FPS)
save("door", door.picture)
