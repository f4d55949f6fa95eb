#!/usr/bin/python3 -B
"""Scores motion events on the outside event scenes, at another strength or on another backdrop."""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

import cv2

SHARED = Path(os.environ.get("CUDAVISION_SHARED", Path(__file__).resolve().parents[3] / "shared"))
COVER = 0.7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("element", help="such as 'cudabgfg trigger=objects'")
    parser.add_argument("names", nargs="*", help="scenes; all if there are none")
    parser.add_argument("--strength", type=float, default=1)
    parser.add_argument("--backdrop", type=Path, help="a picture in place of the yard")
    args = parser.parse_intermixed_args()

    sys.path.insert(0, str(SHARED / "tools"))
    scenes, scorer = importlib.import_module("scenes"), importlib.import_module("score_events")
    if args.backdrop:
        picture = cv2.imread(str(args.backdrop))
        if picture is None:
            parser.error(f"{args.backdrop} is not a picture")
        # The van is cut out of the yard, so that comes first.
        van, yard = scenes._van(), scenes._material()[0]
        scenes._van = lambda: van
        yard[:] = cv2.resize(picture, (scenes.WIDTH, scenes.HEIGHT), interpolation=cv2.INTER_AREA)

    faults = []
    with tempfile.TemporaryDirectory() as folder:
        for name in args.names or scenes.SCENES:
            # This scene's strength is its length, and less would cut the walker short.
            strength = max(args.strength, 1) if name == "parking" else args.strength
            scene, clip = scenes.SCENES[name](strength), Path(folder) / f"{name}.mkv"
            scorer.encode(scene.frames, clip)
            faults.append(scorer.judge(scorer.events_of(clip, args.element), scene.motion, COVER))
            print(f"{name:20} {faults[-1] or 'right'}", flush=True)
    print(f"{faults.count('')} of {len(faults)} right")


if __name__ == "__main__":
    main()
