#!/usr/bin/python3
"""Scores face detectors on the labelled photographs, and prints a Markdown table."""

import argparse
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from paths import BUILD

os.environ["GST_PLUGIN_PATH"] = str(BUILD / "gst")
import faces
import pipelines

SIZES = {
    "30 pixels or more": faces.RECOGNISABLE,
    "15 to 29": range(15, 30),
    "Under 15": range(1, 15),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detectors", nargs="+", help="such as 'cudafacedetect min-confidence=0.4'")
    detectors = parser.parse_args().detectors

    print("| Detector |", " | ".join(SIZES), "| False boxes a picture |")
    print("|---" * (len(SIZES) + 2) + "|")
    for detector in detectors:
        results = pipelines.run(detector, map(faces.photograph, faces.labels()))
        boxes = [result.boxes for result in results]
        scores = [faces.score(boxes, sizes) for sizes in SIZES.values()]
        shares = (
            f"{covered} of {counted}, {covered / counted:.0%}" for covered, counted, _ in scores
        )
        print(f"| `{detector}` |", " | ".join(shares), f"| {scores[0][2]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
