"""cudabgfg trigger=objects on real video, and on some of the outside event scenes."""

import os
import subprocess
import sys

import cv2

import clips
from paths import shared
from pipelines import Gst, Pipeline

# The mask plays no part in these events, so the cheapest will do.
ELEMENT = "cudabgfg trigger=objects downscale=8"
SCENES = ["rain", "cloud", "pan", "dark_animal", "cars"]


def test_some_of_the_scenes_are_right(tmp_path):
    scores = subprocess.run(
        [sys.executable, "-B", shared("tools/score_events.py"), ELEMENT, *SCENES],
        env={**os.environ, "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert scores.endswith(f"\n{len(SCENES)} of {len(SCENES)} right\n"), scores


def test_real_walkers_are_motion_only_where_they_walk():
    zones = "road=0,0.3 1,0.3 1,0.6 0,0.6; wall=0.45,0 0.75,0 0.75,0.1 0.45,0.1"
    with Pipeline(f'{ELEMENT} zones="{zones}"', fps=10) as pipeline:
        for frame in clips.vtest(150):
            pipeline.push(cv2.resize(frame, (384, 288), interpolation=cv2.INTER_AREA))
        (event,) = pipeline.posted("motion")
    assert event["zone"] == "road"
    assert event["motion_begin"] <= Gst.SECOND // 5
